"""What solving, learning and grading give back."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from qldsl import render
from qldsl.api import options
from qldsl.experiment import causes
from qldsl.experiment.grading import Grade
from qldsl.experiment.history import History
from qldsl.experiment.run import Run
from qldsl.model.model import Model, StateName
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import SECTIONS, Path, Replay, Report, Table, Trace, Update, Verdict
from qldsl.solve.chain import Chain, evenly
from qldsl.solve.paths import FEW, find_paths, shown_starts
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import as_mask, choose
from qldsl.support.errors import UsageError

if TYPE_CHECKING:
    from qldsl.api.world import World

Show = str | Iterable[str] | None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was finished by then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


class Policy(Mapping[str, list[str]]):
    """State → its best actions, the chosen one first. Empty at an end, and where there is no policy."""

    def __init__(self, model: Model, table: Table) -> None:
        self._model, self._table = model, table

    def __getitem__(self, name: StateName) -> list[str]:
        model, table = self._model, self._table
        try:
            state = model.find(name)
        except ValueError as error:
            raise KeyError(str(error)) from None
        best = [pair for pair in model.pairs(state) if table.best[pair]]
        return [model.pair_name(pair) for pair in sorted(best, key=lambda pair: pair != table.chosen[state])]

    def __iter__(self) -> Iterator[str]:
        return iter(self._model.state_numbers)

    def __len__(self) -> int:
        return self._model.n_states

    def __repr__(self) -> str:
        return repr(dict(self)) if len(self) <= 1000 else f"<Policy for {len(self):,} states>"


class Result:
    """Values and a policy for a world."""

    def __init__(self, world: "World", table: Table, method: list[str], seed: int = 0) -> None:
        self.world, self.table = world, table
        self._method, self._seed = method, seed

    @property
    def verdict(self) -> Verdict | None:
        """None for the exact optimum, which needs no grade."""
        return None

    @cached_property
    def Q(self) -> Floats:
        """States × actions; NaN where there is no action or no value."""
        return self.world.model.dense(self.table.q)

    @property
    def V(self) -> Floats:
        return self.table.values.copy()

    @property
    def actions(self) -> Ints:
        """Each state's chosen action, as an index into `world.actions`; -1 at an end, and where there is no policy."""
        return np.where(self.table.chosen < 0, -1, self.world.model.pair_column[self.table.chosen])

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.world.model, self.table)

    def value(self, state: StateName, to: StateName | None = None) -> float | None:
        """None if the state cannot finish, or was not learned. Under `goal any`, `to` names the goal."""
        value = float(self.table.values[self.world.model.find(state, to)])
        return None if np.isnan(value) else value

    def path(self, start: StateName | None = None, to: StateName | None = None) -> Path:
        model = self.world.model
        starts = shown_starts(model, self._seed)[:1] if start is None else np.array([model.find(start, to)])
        return find_paths(model, self.table.chosen, self._taken, starts)[0]

    def report(self, format: str = "text", show: Show = None) -> Report:
        """All that `render` draws on."""
        model, has_verdict = self.world.model, type(self) is not Result
        sections = self._usual_sections(format, has_verdict) if show is None else options.sections(show, has_verdict)
        is_data = format in ("json", "csv")
        needs_path = "path" in sections or not (is_data or (format == "text" and show is not None))
        starts = shown_starts(model, self._seed)[: 1 if is_data else None]
        return Report(
            model,
            self._method,
            self.table,
            sections,
            whole=show is not None,
            paths=find_paths(model, self.table.chosen, self._taken, starts) if needs_path else [],
            highlight=len(model.starts) == 1 or len(model.layers.goals) > 1 or self.world.overrides.start is not None,
            verdict=self.verdict if "verdict" in sections else None,
            source=self.world.source.text,
            exact=self.world.optimum.table if format == "html" and self.table is not self.world.optimum.table else None,
            replay=self._replay() if format == "html" else None,
        )

    def render(self, format: str = "text", show: Show = None) -> str:
        """As `--format` and `--show` print it."""
        return render.render(self.report(format, show), format)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.world.title!r}: {self._method[0]}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_svg_(self) -> str | None:
        try:
            return self.render("svg")
        except UsageError:
            return None

    def _repr_html_(self) -> str:
        """The picture and the verdict; or the text, and why there is no picture."""
        from qldsl.render.page.html import paragraph, preformatted, section_html

        report = self.report("svg")
        try:
            return render.render(report, "svg") + section_html(report, "verdict")
        except UsageError as error:
            return preformatted(str(self).split("\n")) + paragraph(f"Not drawn: {error}")

    def _replay(self) -> Replay | None:
        return None

    @cached_property
    def _taken(self) -> Mask:
        return as_mask(self.world.model, self.table.chosen)

    def _usual_sections(self, format: str, has_verdict: bool) -> tuple[str, ...]:
        model = self.world.model
        if format == "csv":
            return ("q",)
        if format == "json":
            wanted = set(SECTIONS)
        elif format == "html":
            wanted = set(SECTIONS) - {"allowed"}
        else:
            wanted = {"policy", "path", "verdict"} | (
                set() if isinstance(self, Learned) and format == "text" else {"values"}
            )
            if not model.layout.n_cells and model.n_states <= FEW:
                wanted |= {"r", "q"}
        return tuple(name for name in SECTIONS if name in wanted and (has_verdict or name != "verdict"))


class Learned(Result):
    def __init__(self, world: "World", run: Run) -> None:
        super().__init__(world, run.table(), run.method(), run.learner.whole("seed"))
        self.run = run
        self.updates = run.engine.updates
        self.gave_up = run.gave_up
        """An automatic run stopped short of its target."""

    @cached_property
    def verdict(self) -> Verdict:
        run = self.run
        grade = Grade(run.optimum, self._taken)
        visited = run.model.over_outcomes(np.add, run.engine.tally) > 0
        return grade.verdict(
            self.table.q, visited, self.updates, causes.of_the_run(run, grade) + causes.of_the_world(run.optimum)
        )

    @cached_property
    def history(self) -> History:
        return History(self.run)

    def _replay(self) -> Replay | None:
        history = self.history
        return Replay(history.snapshots, history.reward, history.steps) if not self.run.was_forced else None


class Evaluated(Result):
    """Someone's policy, with its own exact values."""

    def __init__(self, world: "World", taken: Mask, claimed: Floats | None, method: str) -> None:
        model, optimum = world.model, world.optimum
        values = Chain(model, model.goals, evenly(model, taken), np.arange(model.n_states)).values(optimum.tolerance)
        unknown = optimum.survey.valued & ~model.over_pairs(np.logical_or, taken)
        q = backup(model, values)
        values[unknown] = np.nan
        super().__init__(
            world, Table(q, values, taken, choose(model, model.goals, taken, model.chance)[0], unknown), [method]
        )
        self._taken = taken
        self._claimed = q if claimed is None else claimed

    @cached_property
    def verdict(self) -> Verdict:
        optimum = self.world.optimum
        known = self.world.model.for_pairs(~self.table.unknown)
        return Grade(optimum, self._taken).verdict(self._claimed, known, 0, causes.of_the_world(optimum))


class Traced:
    """`steps` has a record for each update, and `result` the table that they left."""

    def __init__(self, result: Learned, steps: list[Update]) -> None:
        self.result, self.steps = result, steps

    def render(self, format: str = "text", show: Show = None) -> str:
        report = self.result.report(format, show or "q")
        report.whole = show is not None
        return render.render(Trace(self.steps, report), format)

    def __str__(self) -> str:
        return self.render().rstrip("\n")
