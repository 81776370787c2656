"""A report as text."""

from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_UP, Context
from functools import partial
from itertools import chain, count
from string import ascii_lowercase

import numpy as np

from qldsl.model.model import FIRST_DOOR, Model
from qldsl.model.rows import Ints
from qldsl.render import question
from qldsl.render.digits import writer
from qldsl.render.layers import Shown, shown_states
from qldsl.render.slices import has_numbers
from qldsl.render.tables import action_texts, best_actions, by_pair, numerals, policy_heading, printed_matrix
from qldsl.render.text import numbers
from qldsl.render.text.columns import aligned
from qldsl.render.text.maps import ARROWS, bare_map, draw_map, end_mark
from qldsl.report import QUESTION, Path, Report, Verdict
from qldsl.support.words import counted, figure, listed, printable

_LINES, _CELLS_ACROSS, _STEPS = 64, 40, 40
"""What fits a terminal. They are fixed, so that the output is the same everywhere."""


def report(report: Report) -> str:
    return paragraphs([caption(report), *(section(report, name) for name in report.sections)])


def caption(report: Report) -> list[str]:
    return header(report.model, [] if report.is_question else report.method) if report.style.caption else []


def paragraphs(blocks: list[list[str]]) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines) + "\n"


def header(model: Model, method: list[str], variants: Sequence[Model] = ()) -> list[str]:
    return [f"{model.title}: {summary(model, variants)}", *method]


def summary(model: Model, variants: Sequence[Model] = ()) -> str:
    """What is not the same in all the `variants` of a comparison is said to vary."""
    facts = zip(("size", "discount", "plain reward"), zip(*map(_facts, variants or [model])))
    return "; ".join(each[0] if len(set(each)) == 1 else f"the {name} varies" for name, each in facts)


def _facts(model: Model) -> tuple[str, str, str]:
    grid = model.layout.grid
    size = f"{grid.width} × {grid.height} grid, " if grid.width else ""
    size += f"{counted(model.n_listed, 'state')}, {counted(model.first_pair[model.n_listed], 'action')}"
    return size, f"discount {figure(model.discount, 15)}", f"plain reward {model.plain}"


def section(report: Report, name: str) -> list[str]:
    if name == QUESTION:
        model = report.model
        drawn = [*draw_map(model, *bare_map(model)), ""] if model.layout.n_cells else []
        return [*drawn, *question.facts(model), "", *aligned(question.steps(model), left=3)]
    if name == "path":
        return _paths(report)
    if name == "verdict":
        return verdict(report.verdict) if report.verdict else []
    if name in ("policy", "values"):
        return by_state(report, name, lambda _, rooms: aligned(*room_columns(report, name, rooms)), partial(_map, name))
    return _matrix(report, name)


def verdict(verdict: Verdict) -> list[str]:
    lines = _of_policy(verdict) if verdict.policy is None else _of_prediction(verdict)
    for cause in verdict.causes:
        lines += [f"  why: {cause.why}", f"  try: {cause.mend}"]
    return lines + [f"  note: {verdict.off}"] * bool(verdict.off)


def _of_prediction(verdict: Verdict) -> list[str]:
    subject, effort = f"the exact values of the policy `{verdict.policy}`", counted(verdict.updates, "update")
    if verdict.v_error is None or verdict.rms_error is None:
        return [f"Verdict: after {effort}, V has nothing to set against {subject}"]
    errors = f"within {_rounded_up(verdict.v_error)} of {subject} (RMS error {figure(verdict.rms_error, 3)})"
    lines = [f"Verdict: V is {errors} after {effort}"]
    return (
        [lines[0] + ", where it was updated", f"  never visited: {listed(verdict.unvisited)}"]
        if verdict.unvisited
        else lines
    )


def _of_policy(verdict: Verdict) -> list[str]:
    lack = "it can reach a state where it has no action" if verdict.is_partial else "it may never finish"
    loss = f"{lack}, so its loss has no value" if verdict.loss is None else f"loss {figure(100 * verdict.loss, 3)}%"
    grade = "optimal" if verdict.optimal else f"{'within 1% of the best' if verdict.close else 'not optimal'} ({loss})"
    effort = [counted(n, unit) for n, unit in ((verdict.samples, "sample"), (verdict.updates, "update")) if n]
    lines = [f"Verdict: {grade}{' after ' * bool(effort)}{listed(effort)}"]
    if verdict.q_error is not None:
        lines[0] += "; Q is " + ("exact" if verdict.q_exact else f"within {_rounded_up(verdict.q_error)} of exact")
        lines[0] += "" if verdict.q_whole else f" where it was {'updated' if verdict.updates else 'given'}"
    if verdict.wrong:
        lines.append(f"  wrong at {listed(verdict.wrong)}")
    return lines


def _rounded_up(bound: float) -> str:
    return figure(float(Context(3, ROUND_UP).create_decimal(f"{bound:.9g}")), 3)


def _too_large(report: Report, name: str) -> list[str]:
    summary = f"{report.model.n_states:,} states"
    figures = report.table.values if name == "values" else by_pair(report, name) if name in ("r", "q") else None
    if figures is not None and not np.isnan(figures).all():
        summary += f", from {figure(np.nanmin(figures))} to {figure(np.nanmax(figures))}"
    return [f"{name.capitalize()}: {summary}; too many for a terminal, but `--show {name}` prints it whole"]


def _matrix(report: Report, name: str) -> list[str]:
    return aligned(printed_matrix(report, name)) if matrix_fits(report) else _too_large(report, name)


def matrix_fits(report: Report) -> bool:
    return report.whole or (report.model.n_states <= _LINES and len(report.model.columns) <= _CELLS_ACROSS / 2)


Lines = Callable[[Report, Ints], list[str]]


def fits(report: Report) -> bool:
    """Whether a layer's values or policy are printed a state at a time."""
    layout = report.model.layout
    return report.whole or (layout.grid.height + layout.rooms.count <= _LINES and layout.grid.width <= _CELLS_ACROSS)


def shown(report: Report, name: str) -> Shown:
    """As many layers as fit."""
    layout = report.model.layout
    return shown_states(report, name, max(_LINES // (layout.grid.height + layout.rooms.count + 2), 1))


def by_state(report: Report, name: str, as_table: Lines, as_map: Lines) -> list[str]:
    """Rooms as a table, and cells as a map for each layer."""
    if not fits(report):
        lines = numbers.grid(report, report.parts, name) if report.parts and has_numbers(report.parts) else []
        return lines or _too_large(report, name)
    maps, rooms, notes = shown(report, name)
    lines = [line for title, cells in maps for line in ("", title, *as_map(report, cells))]
    if len(rooms):
        lines += ["", *as_table(report, rooms)]
    return lines[1:] + notes


def without_policy(report: Report, state: int) -> str:
    model = report.model
    if model.ends[state]:
        return f"({model.role(state)})"
    return "?" if report.table.unknown[state] else "(cannot finish)"


def policy_texts(report: Report, states: Ints) -> list[str]:
    said = action_texts(
        report, states, lambda best: f"{best[0]} (tied: {', '.join(best[1:])})" if best[1:] else "".join(best)
    )
    return [text or without_policy(report, state) for state, text in zip(states.tolist(), said)]


def room_columns(report: Report, name: str, states: Ints) -> tuple[list[list[str]], int]:
    """The table of `policy` or `values`, and how many of its columns hold words."""
    names = [name.capitalize(), *report.model.names(states)]
    if name == "policy":
        return [names, [policy_heading(report.table), *policy_texts(report, states)]], 2
    return [names, ["V", *value_texts(report, states, 6, "cannot finish")]], 1


def map_marks(report: Report, name: str, states: Ints) -> tuple[list[str], list[str]]:
    """What a map of `policy` or `values` has in these cells, and any line that explains it."""
    if name == "policy":
        return _policy_marks(report, states)
    texts = value_texts(report, states, 4, "×")
    return texts, ["(× cannot finish)"] * ("×" in texts)


def _map(name: str, report: Report, states: Ints) -> list[str]:
    texts, legend = map_marks(report, name, states)
    return draw_map(report.model, states, [f" {text}" for text in texts] if name == "values" else texts) + legend


def _policy_marks(report: Report, states: Ints) -> tuple[list[str], list[str]]:
    model, marks = report.model, dict(ARROWS)
    best = best_actions(model, report.table, states)
    drawn, on_the_map = {}, set(map(chr, np.unique(model.layout.tiles).tolist()))
    letters = chain((letter for letter in ascii_lowercase if letter not in on_the_map), map("[{}]".format, count(1)))
    for actions in dict.fromkeys(best):
        for action in (action for action in actions if action not in marks):
            marks[action] = next(letters)
        drawn[actions] = "".join(marks[action] for action in actions)
    texts = [drawn[actions] for actions in best]
    for index in np.flatnonzero(report.table.chosen[states] < 0).tolist():
        state = states[index]
        texts[index] = end_mark(model, state) if model.ends[state] else "?" if report.table.unknown[state] else "×"
    legend = [f"{mark} {action}" for action, mark in marks.items() if action not in ARROWS]
    legend += [f"{mark} {meaning}" for mark, meaning in (("?", "not learned"), ("×", "cannot finish")) if mark in texts]
    if report.table.is_mixed:
        legend.append(
            "where a cell has several, one is picked by chance; `--format csv --show policy` lists the chances"
        )
    return texts, [f"({', '.join(legend)})"] if legend else []


def value_texts(report: Report, states: Ints, digits: int, null: str) -> list[str]:
    values = report.table.values[states]
    texts = numerals(values, writer(values, digits, report.style.digits), null)
    return ["?" if unknown else text for text, unknown in zip(texts, report.table.unknown[states].tolist())]


def _paths(report: Report) -> list[str]:
    lines = ["Path" if len(report.paths) == 1 else "Paths"]
    for path in report.paths:
        lines += _path(report, path)
    if len(report.model.starts) > len(report.paths):
        options = "`--from` and `--to` pick" if len(report.model.layers.goals) > 1 else "`--from` picks"
        lines.append(f"(one of {counted(len(report.model.starts), 'start')}; {options} another)")
    return lines


def _path(report: Report, path: Path) -> Iterator[str]:
    model, table = report.model, report.table
    states = np.array(path.state_numbers)
    places = model.layout.names(model.state_place[states])
    held = model.state_layer[states] % model.layers.per_goal
    for index in np.flatnonzero(np.diff(held, prepend=-1 if model.layers.variables else 0)).tolist():
        places[index] += " with " + ", ".join(model.layers.holdings(int(held[index])))
    is_cut = not report.whole and len(path.actions) > _STEPS

    def cut(parts: list[str]) -> list[str]:
        return [*parts[: _STEPS // 4], "…", *parts[-_STEPS // 8 :]] if is_cut else parts

    notes = [f"{counted(len(path.actions), 'step')}, reward {figure(path.reward)}"]
    last = path.state_numbers[-1]
    if path.loop:
        how = "most likely" if path.likeliest else "for ever"
        notes.append(f"then it loops {how} through {listed(path.loop)}")
    elif not path.reaches_goal:
        notes.append(
            {"trap": "it ends in a trap", "out of time": "time runs out"}[model.role(last)]
            if model.ends[last] or len(path.actions) == len(states)
            else "nothing was learned there"
            if table.unknown[last]
            else "it cannot finish"
        )
    if model.doors_only and len(states) <= _STEPS and table.chances is None:
        for place, best in zip(places, best_actions(model, table, states[:-1])):
            if best[1:]:
                notes.append(f"{listed(best[1:])} tied at {place}")
    yield f"{' → '.join(cut(places))}  ({'; '.join(notes)})"
    actions = model.pair_action[path.pairs]
    if ((actions < FIRST_DOOR) | (actions >= FIRST_DOOR + model.layout.n_places)).any():
        yield f"  moves: {', '.join(cut(path.actions))}"
    if path.success is not None:
        steps = "it may go on for ever" if path.mean_steps is None else f"mean steps {figure(path.mean_steps, 4)}"
        success = (
            f"success {figure(100 * path.success, 4)}%, "
            if model.goals.any() or (model.exits is not None and model.exits.max() > 0)
            else ""
        )
        yield f"  the likeliest {path.likeliest}; {success}{steps}"
    elif path.likeliest:
        yield f"  the likeliest {path.likeliest}"
    if is_cut:
        yield "  (`--show path` prints it whole)"
