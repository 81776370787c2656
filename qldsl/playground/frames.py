"""All that the page shows at one moment: of the exact solution, or of a lesson."""

import re
from dataclasses import replace

import numpy as np

from qldsl import render
from qldsl.api.result import Learned, Result
from qldsl.api.world import World
from qldsl.model.model import FIRST_DOOR, Model
from qldsl.playground import drawing, table
from qldsl.playground.editing import Json
from qldsl.playground.lesson import Lesson
from qldsl.render.listed import cut
from qldsl.render.page.playback import episode_chart, one_run
from qldsl.render.picture import curves
from qldsl.render.text import sections as text
from qldsl.report import Report, Style, Table, Trace
from qldsl.support.words import counted, printable

_TRACED = re.compile(r"  (.*?) *  ((?:Q|Q_[AB]|V)\(.*|δ = .*)|\s+(.*)")
_MOST_ACTIONS, _MOST_LINES = 24, 5


class Frames:
    """For one world, as it is looked at."""

    def __init__(self, world: World, shows_q: bool, shows_r: bool) -> None:
        self.world, self.shows_q, self.shows_r = world, shows_q, shows_r
        self._easels: dict[tuple[Model, str], tuple[Report, drawing.Easel]] = {}

    def exact(self) -> Json:
        model, report = self.world.model, drawing.final(self.world.solve(), self.shows_q)
        return {
            **self._heading(model),
            "picture": drawing.Easel(report).drawn(),
            "table": self._table(report, report.table, report.paths[0].state_numbers[0], None),
            "verdict": {"grade": "exact", "lines": ["The exact optimum", *_paths(report)]},
        }

    def of(self, lesson: Lesson, with_verdict: bool) -> Json:
        engine, steered, model = lesson.run.engine, lesson.steered, lesson.run.model
        agent, shown, is_final = None, None, lesson.finished
        if steered and not lesson.finished:
            is_listed = steered.landing is not None and steered.landing < model.n_listed
            shown = steered.landing if is_listed else steered.state
            agent = _agent(model, steered.state) | {"shown": shown, "shownPlace": int(model.state_place[shown])}
        with lesson.result() as result:
            report, easel = self._easel(result)
            if is_final:
                report = drawing.final(result, self.shows_q)
            updates, discounts, changed = lesson.recent()
            picture = drawing.Easel(report).drawn() if is_final else easel.drawn(result.table, shown)
            judged = verdict(lesson, result) if with_verdict or lesson.finished else None
        bare = replace(report, sections=(), style=Style(caption=False))
        done, total, _ = engine.progress
        counts = {"episode": engine.episodes_done, "step": lesson.steps if steered else 0, "update": lesson.updates}
        shown_table = report.table if is_final else cut(report.model, result.table)
        return {
            **self._heading(model),
            "picture": picture,
            "table": self._table(report, shown_table, changed[0] if changed else shown or 0, changed),
            "verdict": judged,
            "agent": agent,
            "updates": _arithmetic(Trace(updates, bare, "Episode", discounts)),
            "note": _note(lesson),
            "curve": _curve(lesson),
            "moment": " · ".join(counted(n, noun) for noun, n in counts.items() if n or noun == "update"),
            "progress": 1 if lesson.finished else done / total if total else 0,
            "finished": lesson.finished,
        }

    def _easel(self, result: Learned) -> tuple[Report, drawing.Easel]:
        """It is laid out for the values that the learner should come to."""
        stage = result.run.stage
        key = stage.model, str(result.run.learner.settings.get("policy", "")) * result.predicts
        if key not in self._easels:
            goal = Result(result.world, stage.policy_table if result.predicts else stage.optimum.table, [])
            goal.predicts = result.predicts
            report = drawing.final(goal, self.shows_q)
            zeros = report.table._replace(q=np.zeros(report.model.n_pairs), values=np.zeros(report.model.n_states))
            self._easels[key] = report, drawing.Easel(replace(report, exact=zeros, highlight=False, whole=False))
        return self._easels[key]

    def _heading(self, model: Model) -> Json:
        return {"title": printable(model.title), "summary": printable(text.summary(model))}

    def _table(self, report: Report, shown: Table, focus: int, changed: tuple[int, int] | None) -> str:
        model, (state, pair) = report.model, changed or (None, None)
        if self.shows_r:
            return table.by_action(model, "R", model.expected_reward, None, focus, None)
        if report.predicts:
            return table.by_state(model, shown.values, focus, state)
        return table.by_action(model, "Q", shown.q, shown.best & ~model.for_pairs(shown.unknown), focus, pair)


def _agent(model: Model, state: int) -> Json:
    """Where it takes its next step from, and what it may do there."""
    pairs = [] if model.ends[state] else list(model.pairs(state))[:_MOST_ACTIONS]
    actions = [
        {
            "name": model.pair_name(pair),
            "label": printable(model.pair_name(pair)),
            "to": int(model.next_state[model.first_outcome[pair]]) if model.pair_action[pair] >= FIRST_DOOR else None,
        }
        for pair in pairs
    ]
    place = int(model.state_place[state])
    return {"state": state, "place": place, "name": printable(model.name(state)), "actions": actions}


def _paths(report: Report) -> list[str]:
    """Less any advice about options."""
    lines = text.section(replace(report, paths=report.paths[:1]), "path")[1:]
    return [printable(line) for line in lines if "`--" not in line]


def verdict(lesson: Lesson, result: Learned, advises: bool = False) -> Json:
    """Advice comes only when it is asked for, since it is found by training again."""
    if not lesson.updates and not lesson.finished:
        return {"grade": "open", "lines": ["Nothing is learned yet"]}
    if advises or result.predicts:
        found = result.verdict._replace(updates=lesson.updates, causes=result.verdict.causes * lesson.finished)
    else:
        known = lesson.steered.known if lesson.steered else ~np.isnan(result.table.q)
        found = lesson.run.grade().verdict(result.table.q, known, lesson.updates, [])._replace(samples=result.samples)
    first, *rest = text.verdict(found)
    grade, _, error = first.removeprefix("Verdict: ").partition("; ")
    if found.loss is None and not (lesson.finished or result.predicts):
        grade = re.sub(r" \(.*\)", " yet", grade)
    if error:
        rest = [f"{error}; {rest[0].strip()}", *rest[1:]] if found.wrong else [error, *rest]
    lines = [printable(line.strip()) for line in (grade[0].upper() + grade[1:], *rest)]
    return {"grade": "good" if found.close else "poor" if lesson.finished else "open", "lines": lines}


def _arithmetic(trace: Trace) -> list[tuple[str, str]]:
    """The lines of `qldsl trace`, each as its step and its sum."""
    rows = filter(None, map(_TRACED.fullmatch, render.render(trace, "text").split("\n")))
    return [(row[1] or "", row[2] or row[3]) for row in rows][-_MOST_LINES:]


def _note(lesson: Lesson) -> str:
    if not lesson.steered:
        return "It samples every action at once, so it has no single steps to show."
    if lesson.steered.is_waiting:
        return "The update for this step waits for your next action."
    return "That step made no update." if lesson.is_quiet and not lesson.finished else ""


def _curve(lesson: Lesson) -> str:
    steered, errors = lesson.steered, np.array(lesson.errors).reshape(-1, 2)
    if steered and steered.episodes_done > 1 and not steered.predicts:
        rewards, steps = (each[: steered.episodes_done] for each in steered.episodes()[:2])
        return curves.draw("", [episode_chart(rewards, steps)])
    if len(errors := errors[np.isfinite(errors[:, 1])]) < 2:
        return ""
    title = f"RMS error of {'V' if lesson.run.engine.predicts else 'Q'}"
    return curves.draw("", [curves.Chart(title, "updates", [one_run(*errors.T)])])
