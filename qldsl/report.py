"""What a command found, ready to be rendered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.support.words import counted, figure

SECTIONS = ("r", "allowed", "q", "values", "policy", "path", "verdict")
CHANGING = ("q", "values", "policy")
"""The sections that each round of a solver has for itself."""
QUESTION = "world"
"""A section that stands alone: the world with no answer."""
FORMAT_VERSION = 1


class Style(NamedTuple):
    digits: int | None = None
    """After the decimal point, in every value and Q. By default, each table picks its own."""
    caption: bool = True
    """The title, and the lines that say how the table was made."""
    normalise: bool = False
    """Q and V are scaled so that the largest Q is 100."""


class Table(NamedTuple):
    """Values and the policy that goes with them. NaN is "cannot finish" or "not yet learned"."""

    q: Floats
    """For each pair."""
    values: Floats
    best: Mask
    """The pairs that tie for best."""
    chosen: Ints
    """For each state, the one pair that the tie rule picks; -1 at an end, or with no policy."""
    unknown: Mask
    """The states about which nothing has been learned."""
    chances: Floats | None = None
    """For a policy that was given: each pair's chance. `best` is then what it may take, and `chosen` the likeliest."""

    @property
    def is_mixed(self) -> bool:
        return self.chances is not None and bool(((self.chances > 0) & (self.chances < 1)).any())

    def role(self, state: int, pair: int) -> str:
        """What a picture may call one of the `best` pairs."""
        if self.chances is not None:
            return "taken" if self.chances[pair] == 1 else "mixed"
        return "best" if self.chosen[state] == pair else "tied"


class Path(NamedTuple):
    states: list[str]
    actions: list[str]
    reward: float
    """Undiscounted."""
    reaches_goal: bool
    loop: list[str]
    """The states that it would repeat for ever, if any. The path stops on coming back to the first."""
    state_numbers: list[int]
    pairs: list[int]
    likeliest: str = ""
    """Under chance, the world's or the policy's: what this is the likeliest of."""
    success: float | None = None
    """Under chance: the policy's chance of reaching a goal from the path's first state."""
    mean_steps: float | None = None
    """Likewise, its mean steps to a goal or the end, if that is certain to come."""


class Cause(NamedTuple):
    """Why a policy falls short, and the change that would mend it."""

    kind: str
    why: str
    mend: str


class Verdict(NamedTuple):
    optimal: bool | None
    """None for a prediction, which is graded by the last three fields."""
    loss: float | None
    wrong: list[str]
    unvisited: list[str]
    q_error: float | None
    """None if no Q was given."""
    updates: int
    close: bool
    """Optimal, or within 1%."""
    causes: list[Cause]
    q_exact: bool = False
    q_whole: bool = True
    """Whether `q_error` is over every entry."""
    samples: int | None = None
    """The steps that batch Q-learning took."""
    off: str = ""
    """Says so, if a run's policy or table is more than 1% off."""
    policy: str | None = None
    """The one whose values were predicted."""
    v_error: float | None = None
    rms_error: float | None = None
    """The largest and the RMS |V − exact V|, over the states that were updated or given."""
    is_partial: bool = False
    """The policy reaches a state for which it has no action."""


class Snapshot(NamedTuple):
    """A learner's table, part of the way through its run."""

    updates: int
    episodes: int
    table: Table
    is_earlier: bool = False
    """The world had yet to change into the one that the table is shown in."""

    @property
    def moment(self) -> str:
        return counted(self.updates, "update") + f", {counted(self.episodes, 'episode')}" * bool(self.episodes)


class Replay(NamedTuple):
    """How a run went."""

    snapshots: Callable[[int], Iterator[Snapshot]]
    """Runs it again, with at most so many pauses after the one before any update. The last is at its end."""
    rewards: Floats
    """For each episode, undiscounted."""
    steps: Ints


@dataclass(eq=False, repr=False)
class Report:
    model: Model
    method: list[str]
    """Lines that say how the table was made, with the settings really used."""
    table: Table
    sections: tuple[str, ...]
    whole: bool
    """The sections were asked for by name, so none is summarised."""
    paths: list[Path]
    """From the first start, and from the others if they are few."""
    highlight: bool
    """There is one path that matters, so pictures mark it."""
    verdict: Verdict | None
    source: str = ""
    """The world's text. Only a page needs this and the next two."""
    exact: Table | None = None
    """The optimum, unless `table` is it. For a prediction, its policy's exact values."""
    replay: Replay | None = None
    parts: Model | None = None
    """Where each state of `model` is shown as a room: the same with its variables."""
    predicts: bool = False
    """The table is a learner's estimate of a given policy's V, and has no Q."""
    style: Style = field(default_factory=Style)

    @property
    def is_question(self) -> bool:
        return self.sections == (QUESTION,)

    @property
    def path_layers(self) -> list[int]:
        """The layers that the first path passes through, in order."""
        return list(dict.fromkeys(self.model.state_layer[self.paths[0].state_numbers].tolist()))


class Round(NamedTuple):
    """A solver's table after so many rounds, or at infinity, where they lead."""

    number: float
    table: Table
    note: str

    @property
    def name(self) -> str:
        return "∞" if self.number == float("inf") else f"{self.number:,}"

    @property
    def caption(self) -> str:
        return f"Round {self.name}: {self.note}"


@dataclass(eq=False, repr=False)
class Rounds(Report):
    """The report of the last of several rounds, whose path picks the layers for them all."""

    rounds: list[Round] = field(default_factory=list)

    @property
    def each(self) -> list[Report]:
        return [replace(self, table=each.table) for each in self.rounds]


class Update(NamedTuple):
    """One change of an entry: new = (1 − rate) × old + rate × (reward + discount^span × ahead).

    Under `lambda` it is old + rate × error × eligibility, and `reward` to `ahead` are those of the step in hand.
    """

    episode: int
    step: int
    planned: bool
    """It was made from memory."""
    table: str
    """Q, V, or Double Q-learning's A or B."""
    state: str
    action: str
    reward: float
    next_state: str
    next_action: str | None
    """The action whose value is `ahead`, in Sarsa and Double Q-learning."""
    ends: bool
    old: float
    ahead: float
    rate: float
    new: float
    span: int | None = None
    """For a return of several steps: how many. `reward` is then their discounted sum, and `next_state` their last."""
    bonus: float | None = None
    """The part of `reward` that Dyna-Q+ added."""
    error: float | None = None
    eligibility: float | None = None


class Trace(NamedTuple):
    updates: list[Update]
    report: Report
    unit: str
    """Episode or Sweep."""
    discounts: list[float]
    """For each update, since a change in the world may change it."""

    @property
    def fields(self) -> list[str]:
        """Those of an Update that this method fills."""
        unused = [name for name in Update._field_defaults if all(getattr(u, name) is None for u in self.updates)]
        return [name for name in Update._fields if name not in unused]


class Miss(NamedTuple):
    """An entry of someone's answer, beside the right one: a number, or a state's actions."""

    state: str
    action: str | None
    """Only for an entry of Q."""
    given: float | list[str] | None
    """None if it was left blank."""
    right: float | list[str]

    def __str__(self) -> str:
        def said(entry: float | list[str] | None, joint: str) -> str:
            return "nothing" if entry is None else joint.join(entry) if isinstance(entry, list) else figure(entry)

        place = self.state if isinstance(self.right, list) else f"V[{self.state}]"
        place = place if self.action is None else f"Q[{self.state}, {self.action}]"
        return f"{place}: gave {said(self.given, ' and ')}, should be {said(self.right, ' or ')}"


class Mark(NamedTuple):
    name: str
    result: str
    """`right`, `wrong`, `incomplete`, `illegal` or `unreadable`."""
    holds: str = ""
    """What the answer was read as: Q, values, actions, or several of them."""
    right: int = 0
    total: int = 0
    loss: float | None = None
    wrong: Sequence[Miss] = ()
    """The blanks come last."""
    note: str = ""

    def misses(self, most: int) -> str:
        more = len(self.wrong) - most
        return "; ".join([*map(str, self.wrong[:most]), *[f"and {more:,} more"] * (more > 0)])


class MarkSheet(NamedTuple):
    model: Model
    within: str
    marks: list[Mark]


class Estimate(NamedTuple):
    """A mean or a share over seeds, with its 95% interval. `runs` counts those that have the figure."""

    mean: float | None
    low: float | None
    high: float | None
    median: float | None
    runs: int


class Curve(NamedTuple):
    """A mean over seeds with its 95% interval, at each episode or count of updates in `x`."""

    x: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


class Summary(NamedTuple):
    """One learner under one choice of what is varied, over all its seeds."""

    learner: str
    settings: str
    varied: dict[str, float | str]
    runs: int
    optimal: Estimate
    loss: Estimate
    updates_to_policy: Estimate
    updates_to_table: Estimate
    reward: Estimate
    curves: dict[str, Curve]
    """`reward`, `steps` and a prediction's `rms_error` by episode, and `q_error` by updates."""
    rms_error: Estimate | None = None
    mean_rms_error: Estimate | None = None
    """Only for a prediction: at the end, and over its episodes."""

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of those that apply."""
        if self.rms_error:
            return "rms_error", "mean_rms_error", "updates_to_table", "reward"
        return "optimal", "loss", "updates_to_policy", "updates_to_table", "reward"


class Line(NamedTuple):
    """A learner's curve in a plot. `runs` counts those that have a figure at each point."""

    learner: str
    varied: dict[str, float | str]
    x: list[float | str]
    mean: list[float]
    low: list[float]
    high: list[float]
    runs: list[int]


class Plotted(NamedTuple):
    """One measure that was asked for."""

    measure: str
    title: str
    how: str
    """Says so, if a point stands for more than its own episode or step."""
    x_name: str
    lines: list[Line]
    wholes: list[Estimate]
    """For each cell: of the figure that sums up a whole run."""
    is_against: bool
    """The x axis is something that was varied."""
    is_share: bool
    is_log: bool
    worse: int
    """1 if high figures are bad, and -1 if low ones are."""


class ComparisonReport(NamedTuple):
    model: Model
    seeds: int
    cells: list[Summary]
    models: list[Model]
    """Each cell's own."""
    plots: Sequence[Plotted] = ()
    style: Style = Style()
