"""The training loop, a step at a time, with an agent that can be watched and steered."""

import numpy as np

from qldsl.learn import loop
from qldsl.learn.course import Course
from qldsl.learn.simulator import sample, simulator
from qldsl.learn.training import Training
from qldsl.model.rows import unsigned
from qldsl.support.chance import draw
from qldsl.support.tiers import interpret


class Steered(Training):
    def __init__(self, course: Course, seed: int) -> None:
        super().__init__(course, seed, logged=True)
        self.landing: int | None = None
        """Where the last step led, even if that ended its episode."""
        self._held: tuple[int, int] | None = None
        """A steered step whose update needs the next action."""

    @property
    def state(self) -> int:
        """Where the next step begins."""
        return int(self.model.next_state[self._held[1]] if self._held else self._cursor[loop.STATE])

    @property
    def is_waiting(self) -> bool:
        return self._held is not None

    def go(self, steps: int) -> None:
        """By its own choice."""
        if self._held:
            self._force([self._held[0]], self._held[1])
            return
        self.change_if_due()
        model, tally = self.model, self.tally.copy()
        self.advance(self.clock + steps * self.stride)
        if self._cursor[loop.LENGTH]:
            self.landing = self.state
        else:  # between episodes, or in a sweep
            taken = np.flatnonzero(self.tally > tally) if self.model is model else tally[:0]
            self.landing = int(model.next_state[taken[0]]) if len(taken) == 1 else None

    def change_if_due(self) -> None:
        later = self.course.stages[self.stage_number + 1 :]
        if later and later[0].steps <= self.steps and not self.finished:
            self._change(later[0])
            self.landing = None

    def take(self, pair: int) -> None:
        """One of `state`'s, in place of its own choice. Chance still decides where it leads."""
        if self._held:
            self._force([self._held[0], pair], self._held[1])
            if self.finished or not self._cursor[loop.LENGTH]:  # the episode was cut
                return
        luck = draw(self._seed + 1, self.steps)
        is_sure = len(outcomes := self.model.outcomes(pair)) == 1
        outcome = outcomes[0] if is_sure else interpret(sample, 0, simulator(self.model), pair, luck)
        self.landing = int(self.model.next_state[outcome])
        looks_ahead = self.learner.method == "sarsa" or self.learner.module == "q_lambda"
        is_changing = any(stage.steps <= self.steps + 1 for stage in self.course.stages[self.stage_number + 1 :])
        if looks_ahead and not is_changing and not self.model.ends[self.landing]:
            self._held = pair, outcome
        else:
            self._force([pair], outcome)

    def _force(self, pairs: list[int], outcome: int) -> None:
        """Takes the first, as a step of the episode in hand."""
        forced = unsigned(np.full(self._cursor[loop.LENGTH] + 1, outcome))
        usual, self._held = self._plan, None
        self._plan = usual._replace(itinerary=unsigned(np.array(pairs)), forced=forced)
        try:
            self.advance(self.clock + self.stride)
        finally:
            self._plan, self._cursor[loop.POSITION] = usual, 0
