"""What a page replays and plots of a run. It is gathered in one pass, so only one snapshot is held at a time."""

from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints
from qldsl.render.digits import writer
from qldsl.render.picture.curves import Chart
from qldsl.render.picture.svg import Picture
from qldsl.render.tables import numerals
from qldsl.report import Curve, Report, Snapshot, Table
from qldsl.support.words import counted, figure, listed, printable

_FEWEST_PAUSES, _MOST_PAUSES = 4, 40
_DRAWN_STATES = 6_000
"""Over all frames, which holds a page to a few megabytes."""
_POINTS = 500


class Frame(NamedTuple):
    svg: str
    caption: str
    q: list[str]
    """For each action of `Playback.states`, end to end; for a prediction, each one's V."""


class Playback:
    def __init__(self, report: Report, picture: Picture | None) -> None:
        self.report, self.picture, self.model = report, picture, report.model
        self.frames: list[Frame] = []
        self._measures: list[tuple[int, float, float]] = []
        self._states = self._pairs = np.zeros(0, int)
        weight = self.model.n_states // 50
        if picture:
            scene = picture.scene
            doors = len(picture.rooms.links) if picture.rooms else 0
            weight = max(weight, len(scene.states) + doors, picture.cells * (1 + 3 * picture.has_wedges))
            is_room = self.model.state_place[scene.states] < self.model.layout.rooms.count
            self._states = scene.states[is_room | (not picture.is_bitmap)]
            self._pairs = scene.pairs_of(self._states)
        caption = ""
        if report.replay and report.exact:
            pauses = int(np.clip(_DRAWN_STATES // max(weight, 1), _FEWEST_PAUSES, _MOST_PAUSES))
            for snapshot in report.replay.snapshots(pauses):
                caption = (self._measure_v if report.predicts else self._measure)(snapshot, report.exact)
                caption += "; the world has yet to change" * snapshot.is_earlier
                self._draw(snapshot.table, caption, is_final=False)
            del self.frames[-1:]  # the last snapshot is the report's own table, which has a path and a verdict too
        self._draw(report.table, caption, is_final=True)

    def states(self) -> dict[int, dict[str, object]]:
        """What hovering shows of each state that is drawn. `first` is where its actions begin in a frame's `q`."""
        model, exact = self.model, self.report.exact
        predicts = self.report.predicts
        actions = ["value"] * len(self._states) if predicts else list(map(printable, model.pair_names(self._pairs)))
        exact_q = self._figures(exact) if exact else []
        found: dict[int, dict[str, object]] = {}
        first = 0
        for state, name in zip(self._states.tolist(), model.names(self._states)):
            last = first + (0 if model.ends[state] else 1 if predicts else len(model.pairs(state)))
            found[state] = {"name": printable(name), "first": first, "actions": actions[first:last]}
            if exact:
                found[state]["exact"] = exact_q[first:last]
            first = last
        return found

    def reconciliation(self) -> list[str]:
        """Why the last frame's count of optimal states seems to contradict the verdict, if it does."""
        report, verdict = self.report, self.report.verdict
        if not (verdict and report.exact) or report.predicts:
            return []
        missed = _missed(report.table, report.exact)
        if verdict.optimal and len(missed):
            where = f"{counted(len(missed), 'state')}: {listed(self.model.names(missed))}"
            why = "The policy never goes there from a start, so the verdict is still “optimal”."
            return [f"The run ends with no optimal action in {where}. {why}"]
        if not verdict.optimal and not len(missed):
            return ["Each action that the run ends with ties with the best, but together they fail to finish."]
        return []

    def charts(self) -> list[Chart]:
        if not self.report.replay or len(self._measures) < 2:
            return []
        updates, shares, errors = np.array(self._measures[1:]).T
        if self.report.predicts:
            return [Chart("RMS error of V, where it was updated", "updates", [one_run(updates, errors)])]
        return [
            Chart("States with an optimal action, %", "updates", [one_run(updates, 100 * shares)]),
            Chart("Mean |Q − exact Q|", "updates", [one_run(updates, errors)]),
            episode_chart(self.report.replay.rewards, self.report.replay.steps),
        ]

    def _measure(self, snapshot: Snapshot, exact: Table) -> str:
        """Note a point of the curves, and return the frame's caption. An entry not yet learned counts as 0."""
        total = int(np.count_nonzero(exact.chosen >= 0))
        right = total - len(_missed(snapshot.table, exact))
        errors = np.abs(np.nan_to_num(snapshot.table.q) - exact.q)[self.model.live & ~np.isnan(exact.q)]
        self._measures.append((snapshot.updates, right / max(total, 1), errors.sum() / max(len(errors), 1)))
        return f"{snapshot.moment}: optimal in {right:,} of {counted(total, 'state')}"

    def _measure_v(self, snapshot: Snapshot, exact: Table) -> str:
        misses = (snapshot.table.values - exact.values)[~self.model.ends]
        misses = misses[~np.isnan(misses)]
        error = float(np.sqrt(np.mean(misses**2))) if len(misses) else np.nan
        self._measures.append((snapshot.updates, np.nan, error))
        return snapshot.moment + (f": RMS error {figure(error, 3)}" if len(misses) else "")

    def _draw(self, table: Table, caption: str, is_final: bool) -> None:
        if self.picture:
            self.frames.append(Frame(self.picture.svg(table, is_final=is_final), caption, self._figures(table)))

    def _figures(self, table: Table) -> list[str]:
        live = self._states[~self.model.ends[self._states]]
        values = table.values[live] if self.report.predicts else table.q[self._pairs]
        return numerals(values, writer(values, 6, self.report.style.digits), "none")


def episode_chart(rewards: Floats, steps: Ints) -> Chart:
    # Where every episode pays the same, only its length shows any learning.
    name, figures = ("Reward", rewards) if (rewards != rewards[:1]).any() else ("Steps", steps)
    edges = np.unique(np.linspace(0, len(rewards), _POINTS + 1).astype(int))
    means = np.add.reduceat(figures, edges[:-1]) / np.diff(edges) if len(rewards) else rewards
    return Chart(f"{name} in an episode", "episode", [one_run(edges[1:], means)])


def _missed(table: Table, exact: Table) -> Ints:
    """The states that have an optimal action, where the table chooses another or none."""
    states = np.flatnonzero(exact.chosen >= 0)
    chosen = table.chosen[states]
    return states[(chosen < 0) | ~exact.best[chosen]]


def one_run(x: Floats | Ints, y: Floats) -> Curve:
    """Its curve has no interval."""
    return Curve(x.tolist(), y.tolist(), y.tolist(), y.tolist())
