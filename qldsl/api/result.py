"""What solving, learning and grading give back."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from qldsl import render
from qldsl.api import options
from qldsl.compiler.compile import Overrides
from qldsl.experiment import causes
from qldsl.experiment.grading import Grade
from qldsl.experiment.history import History
from qldsl.experiment.run import Run
from qldsl.learn.batch import BatchQ
from qldsl.model.model import Model, StateName
from qldsl.model.rows import Floats, Ints
from qldsl.render import adjusted
from qldsl.render.listed import as_listed, cut
from qldsl.report import SECTIONS, Path, Replay, Report, Round, Rounds, Style, Table, Trace, Update, Verdict
from qldsl.solve.chain import policy_table
from qldsl.solve.optimum import Optimum
from qldsl.solve.paths import FEW, find_paths, shown_starts
from qldsl.source.diagnostics import Source
from qldsl.support.collector import collector_paused
from qldsl.support.errors import UsageError
from qldsl.support.progress import stage

if TYPE_CHECKING:
    from qldsl.experiment.answers import Answer

Show = str | Iterable[str] | None


class Home(Protocol):
    """What a result needs of its World."""

    title: str
    model: Model
    source: Source
    overrides: Overrides

    @property
    def optimum(self) -> Optimum: ...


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

    predicts = False
    """The values are a learner's estimate for a given policy, and there is no Q."""

    def __init__(self, world: Home, table: Table, method: list[str], seed: int = 0) -> None:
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
        return self._paths(starts)[0]

    def report(self, format: str = "text", show: Show = None, style: Style | None = None) -> Report:
        """All that `render` draws on."""
        report = self._found("text" if format in ("tex", "md") else format, show)
        report.style = style = style or Style()
        if report.is_question and format in ("json", "csv", "h", "py"):
            raise UsageError(f"`{format}` holds answers; for the world alone as data, use `qldsl export`")
        report = adjusted.normalised(report) if style.normalise and not report.is_question else report
        if format not in ("json", "csv"):
            return adjusted.without_noise(report)
        return report if style.digits is None else adjusted.rounded(report, style.digits)

    def _found(self, format: str, show: Show) -> Report:
        model, has_verdict = self.world.model, isinstance(self, Learned | Evaluated)
        sections = self._usual_sections(format, has_verdict) if show is None else options.sections(show, has_verdict)
        if self.predicts and "q" in sections:
            raise UsageError("a prediction learns V and no Q, so there is no section `q`; ask for `values`")
        is_data = format in ("json", "csv")
        needs_path = "path" in sections or not (is_data or (format == "text" and show is not None))
        needs_path &= format not in ("h", "py")
        paths = self._paths(shown_starts(model, self._seed)[: 1 if is_data else None]) if needs_path else []
        report = Report(
            model,
            self._method,
            self.table,
            sections,
            whole=show is not None,
            paths=paths,
            highlight=len(model.starts) == 1 or len(model.layers.goals) > 1 or self.world.overrides.start is not None,
            verdict=self.verdict if "verdict" in sections else None,
            source=self.world.source.text,
            exact=self._exact() if format == "html" else None,
            replay=self._replay() if format in ("html", "gif") else None,
            predicts=self.predicts,
        )
        return as_listed(report, keeps_parts=format in ("h", "py"))

    def shows_verdict(self, format: str, show: Show) -> bool:
        return format in ("text", "json", "html", "tex", "md") and (show is None or "verdict" in show)

    def render(
        self,
        format: str = "text",
        show: Show = None,
        *,
        digits: int | None = None,
        caption: bool = True,
        normalise: bool = False,
    ) -> Any:
        """As `--format` and `--show` print it: bytes for `png`, `pdf` and `gif`, and otherwise text."""
        with stage("writing"), collector_paused():
            return render.render(self.report(format, show, options.style(digits, caption, normalise)), format)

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

    def _exact(self) -> Table | None:
        return None if self.table is self.world.optimum.table else self.world.optimum.table

    def _paths(self, starts: Ints) -> list[Path]:
        return find_paths(self.world.model, self.table, starts)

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
            if not model.layout.n_cells and model.n_listed <= FEW:
                wanted |= {"r", "q"}
        return tuple(name for name in SECTIONS if name in wanted and (has_verdict or name != "verdict"))


class Iterated(Result):
    """One round of a solver. Nothing is said of what its policy would do with unlimited steps."""

    def __init__(self, world: Home, round: Round, method: list[str], seed: int) -> None:
        super().__init__(world, round.table, method, seed)
        self.number, self.note = round.number, round.note

    @property
    def rounds(self) -> "list[Iterated]":
        return [self]

    def _paths(self, starts: Ints) -> list[Path]:
        return [path._replace(success=None, mean_steps=None) for path in super()._paths(starts)]

    def _exact(self) -> Table | None:
        return None if self.world.overrides.endless else super()._exact()


class Watched(Iterated):
    """Several rounds of a solver. Its own values and policy are those of the last."""

    def __init__(self, world: Home, rounds: list[Round], method: str, seed: int) -> None:
        super().__init__(world, rounds[-1], [method], seed)
        self._rounds = rounds

    @cached_property
    def rounds(self) -> list[Iterated]:
        return [Iterated(self.world, each, [*self._method, each.caption], self._seed) for each in self._rounds]

    def _found(self, format: str, show: Show) -> Report:
        refuse_for_rounds(format)
        if (last := super()._found(format, show)).is_question:
            return last
        rounds = [each._replace(table=cut(last.model, each.table)) for each in self._rounds]
        return Rounds(**vars(last), rounds=rounds)

    def _exact(self) -> Table | None:
        return None

    def _usual_sections(self, format: str, has_verdict: bool) -> tuple[str, ...]:
        return super()._usual_sections(format, has_verdict) if format == "json" else ("values", "policy")


def refuse_for_rounds(format: str) -> None:
    if format in set(render.formats(Report)) - set(render.formats(Rounds)):
        raise UsageError(f"the format `{format}` holds one round; name it, as in `--iterations 3`, or use svg or html")


class Learned(Result):
    def __init__(self, world: Home, run: Run, *notes: str) -> None:
        super().__init__(world, run.engine.table(), [*run.method(), *notes], run.seed)
        self.run, self.predicts = run, run.engine.predicts
        self.updates = run.engine.updates
        self.samples = run.engine.samples if isinstance(run.engine, BatchQ) else None
        self.gave_up = isinstance(run.engine, BatchQ) and run.engine.gave_up
        """Batch Q-learning stopped short of its target."""

    @cached_property
    def verdict(self) -> Verdict:
        return causes.verdict_of(self.run, self.table)

    @cached_property
    def history(self) -> History:
        return History(self.run)

    @cached_property
    def visits(self) -> Ints:
        """States × actions: how often each action was really taken."""
        return self.world.model.dense(self.run.engine.visits, 0)

    @property
    def instance(self) -> Any:
        """Of the user's own class, if that is what learned."""
        return getattr(self.run.engine, "instance", None)

    def _exact(self) -> Table | None:
        return self.run.stage.policy_table if self.predicts else super()._exact()

    def _usual_sections(self, format: str, has_verdict: bool) -> tuple[str, ...]:
        if not self.predicts:
            return super()._usual_sections(format, has_verdict)
        if format == "json":
            return tuple(name for name in SECTIONS if name != "q")
        return ("values",) if format == "csv" else ("values", "verdict")

    def _replay(self) -> Replay | None:
        history = self.history
        return Replay(history.snapshots, history.reward, history.steps) if not self.run.was_forced else None


class Evaluated(Result):
    """Someone's policy, with its own exact values."""

    def __init__(self, world: Home, answer: "Answer") -> None:
        super().__init__(world, policy_table(world.optimum, answer.weights), [answer.method])
        self._answer = answer

    @cached_property
    def verdict(self) -> Verdict:
        optimum, known = self.world.optimum, self.world.model.for_pairs(~self.table.unknown)
        return Grade(optimum, self._answer.weights).verdict(self._answer.q, known, 0, causes.of_the_world(optimum))


class Traced:
    """`steps` has a record for each update, and `result` the table that they left."""

    def __init__(self, result: Learned, steps: list[Update], discounts: list[float]) -> None:
        self.result, self.steps, self._discounts = result, steps, discounts

    def render(self, format: str = "text", show: Show = None, **style: Any) -> str:
        """`style` is as for a Result, and is for the table that follows the updates."""
        report = self.result.report(format, show or ("values" if self.result.predicts else "q"), options.style(**style))
        report.whole = show is not None
        report.paths = report.paths or ([self.result.path()] if self.result.predicts else [])  # it picks the layers
        unit = "Sweep" if self.result.run.learner.budget == "sweeps" else "Episode"
        return render.render(Trace(self.steps, report, unit, self._discounts), format)

    def __str__(self) -> str:
        return self.render().rstrip("\n")
