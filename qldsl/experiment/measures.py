"""What a comparison can plot, and whether its learners have what was asked for."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qldsl.learn.course import Course, Stage
from qldsl.model.rows import Floats, Mask
from qldsl.search.reach import reachable
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, listed, normal

MOST_PLOTTED = 20_000_000
"""A plotted run holds a figure for each of its episodes or steps."""


class Measure(NamedTuple):
    title: str
    axes: tuple[str, ...]
    """Its x axis is the first of these that is every learner's budget, or else the last."""
    worse: int = 0
    """1 if high figures are bad, and -1 if low ones are. A chart may leave the very worst out."""
    is_total: bool = False
    """A whole run's figure is its last, and not its mean."""
    is_share: bool = False


MEASURES = {
    "reward": Measure("Reward", ("step", "episode"), -1),
    "steps": Measure("Steps", ("episode",), 1),
    "cumulative-reward": Measure("Cumulative reward", ("step", "episode"), is_total=True),
    "regret": Measure("Regret", ("step", "episode"), is_total=True),
    "episodes": Measure("Episodes ended", ("step",), is_total=True),
    "rms-error": Measure("RMS error", ("episode",), 1),
    "loss": Measure("Loss", ("updates",), 1, is_total=True, is_share=True),
    "first-optimal": Measure("First action is optimal", ("episode",), is_share=True),
    "first-action": Measure("First action is", ("episode",), is_share=True),
    "updates-to-policy": Measure("Updates until the policy is optimal", ("",), is_total=True),
}
_OTHER_NAMES = {
    "cumulative": "cumulative-reward",
    "rms": "rms-error",
    "optimal": "first-optimal",
    "optimal-action": "first-optimal",
    "action": "first-action",
}


class Asked(NamedTuple):
    """One chart."""

    kind: str
    action: str
    x_name: str

    @property
    def name(self) -> str:
        return f"{self.kind}={self.action}" if self.action else self.kind


class Plot(NamedTuple):
    charts: tuple[Asked, ...] = ()
    against: str = ""
    smooth: int = 1

    def has(self, kind: str) -> bool:
        return any(chart.kind == kind for chart in self.charts)


def plan(
    names: str | Sequence[str], against: str, smooth: int, courses: Sequence[Course], varied: Mapping[str, Any]
) -> Plot:
    """Mistakes are found here, before any run."""
    if not (names or against or smooth > 1):
        return Plot()
    if against and against not in varied:
        advice = did_you_mean(against, varied) or f"; give its values, as in `--vary {against}=a,b,c`"
        raise UsageError(f"`against` names something that is varied, and `{against}` is not{advice}")
    if against and smooth > 1:
        raise UsageError("`against` makes one point of each whole run, so there is nothing to `smooth`")
    usual = "rms-error" if all(course.learner.predicts for course in courses) else "reward"
    texts = [names] if isinstance(names, str) or not isinstance(names, Sequence) else names
    # An action's name may hold commas, so it takes the rest of its text.
    parts = [part for text in texts for part in re.findall(r"(?s)[^,=]*=.*|[^,]+", str(text))] or [usual]
    charts = tuple(dict.fromkeys(_asked(part, courses) for part in parts))
    for chart in charts:
        if not (chart.x_name or against):
            raise UsageError(f"a run has one figure for `{chart.kind}`, so plot it `against` something that is varied")
        if chart.x_name == "updates" and smooth > 1:
            raise UsageError(f"`smooth` averages over episodes or steps, and `{chart.kind}` is plotted by updates")
        for course in courses:
            _check(chart, course)
    return Plot(charts, against, smooth)


def _asked(text: str, courses: Sequence[Course]) -> Asked:
    word, _, action = (normal(part.strip()) for part in text.partition("="))
    kind = _OTHER_NAMES.get(kind := re.sub("[ _]+", "-", word.lower()), kind)
    if kind not in MEASURES:
        known = f"; the measures are {listed(list(MEASURES), most=len(MEASURES))}"
        raise UsageError(f"there is no measure `{word}` to plot{did_you_mean(kind, MEASURES) or known}")
    if action and kind != "first-action":
        raise UsageError(f"only `first-action` names an action, and `{kind}` does not")
    if kind == "first-action":
        stages = [stage for course in courses for stage in course.stages]
        known_actions = list(dict.fromkeys(name for stage in stages for name in _action_names(stage).values()))
        if not action:
            raise UsageError(f"name the action to count, as in `first-action={known_actions[0]}`")
        if not any(_is_called(name, action) for name in known_actions):
            advice = did_you_mean(action, known_actions) or f", only {listed(known_actions)}"
            raise UsageError(f"this world has no action `{action}`{advice}")
    budgets, axes = {course.learner.budget for course in courses}, MEASURES[kind].axes
    if kind == "rms-error" and budgets & {None, "sweeps"}:
        return Asked(kind, action, "updates")
    return Asked(kind, action, next((axis for axis in axes if budgets == {f"{axis}s"}), axes[-1]))


def _check(chart: Asked, course: Course) -> None:
    learner = course.learner
    if chart.kind in ("loss", "updates-to-policy") and learner.predicts:
        raise UsageError(f"{learner.name} predicts a policy's values, so it has no `{chart.kind}`; plot `rms-error`")
    if chart.x_name not in ("episode", "step"):
        return
    if learner.budget not in ("episodes", "steps"):
        raise UsageError(
            f"{learner.name} runs no episodes, so it has no `{chart.kind}` to plot; give a budget such as "
            f"`--episodes 500`{', with `--method q-learning`' * learner.is_batch}"
        )
    check_length(learner.whole(learner.budget), learner.budget)
    for stage in course.stages if chart.kind == "regret" else ():
        model = stage.model
        if np.isnan(gaps(stage)[model.for_pairs(reachable(model, stage.starts, model.live)) & model.live]).any():
            raise UsageError("regret has no bound here, since some action risks never finishing; lower the discount")


def check_length(count: int, unit: str) -> None:
    if count > MOST_PLOTTED:
        raise UsageError(f"a plotted run has at most {MOST_PLOTTED:,} {unit}, and this has {count:,} or more")


def gaps(stage: Stage) -> Floats:
    """What each pair gives up: V* − Q*."""
    table = stage.optimum.table
    return np.where(table.best, 0.0, stage.model.for_pairs(table.values) - table.q)


def pairs_called(stage: Stage, action: str) -> Mask:
    return np.isin(stage.model.pair_action, [n for n, name in _action_names(stage).items() if _is_called(name, action)])


def _action_names(stage: Stage) -> dict[int, str]:
    return {action: stage.model.action_name(action) for action in np.unique(stage.model.pair_action).tolist()}


def _is_called(name: str, action: str) -> bool:
    """A family's name means all its actions."""
    return name == action or name.startswith(action + "(")
