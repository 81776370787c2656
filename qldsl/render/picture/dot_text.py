"""The words of a Graphviz graph: its labels, and the heading that explains it."""

import textwrap
from html import escape

import graphviz

from qldsl.render.picture import palette, question
from qldsl.render.picture.scene import Scene
from qldsl.render.picture.shapes import shortened
from qldsl.support.words import figure, printable

_SHAPES = {"start": "House", "goal": "Double circle", "trap": "Octagon"}


def _text(line: str) -> str:
    """Graphviz reads backslashes and entities in a label; users' text has none of that."""
    return str(graphviz.escape(escape(printable(line), quote=False)))


def label(*lines: str) -> str:
    return "\\n".join(map(_text, lines))


def heading(scene: Scene, *, is_thinned: bool) -> str:
    is_whole_graph = not (scene.model.layout.n_cells or is_thinned or scene.left_out())
    rules = question.rules(scene, with_ways=not is_whole_graph) if scene.is_question else []
    roles = set(map(scene.role, scene.states.tolist()))
    shapes = " ".join(f"{name}: {role}." for role, name in _SHAPES.items() if role in roles)
    notes = [*(_of_question if scene.is_question else _of_answer)(scene, is_thinned), shapes, *scene.left_out()]
    title = f'<FONT POINT-SIZE="24"><B>{_text(scene.model.title).strip() or "&nbsp;"}</B></FONT>'
    rows = [f"<TD>{title}</TD>"] * scene.report.style.caption
    rows += [f'<TD><FONT POINT-SIZE="13" COLOR="{palette.FAINT}">{_text(note)}</FONT></TD>' for note in notes if note]
    for line in (part for rule in rules for part in textwrap.wrap(shortened(rule, 400), 100)):
        rows.append(f'<TD ALIGN="LEFT"><FONT POINT-SIZE="13">{_text(line)}</FONT></TD>')
    body = "".join(f"<TR>{row}</TR>" for row in [*rows, "<TD> </TD>"])
    return f'<<TABLE BORDER="0" CELLPADDING="1">{body}</TABLE>>'


def _of_question(scene: Scene, is_thinned: bool) -> list[str]:
    if is_thinned:
        return [*question.facts(scene), question.NO_ACTIONS]
    on_grid = "A move is drawn to where it most likely leads. r is the reward for entering."
    return [*question.facts(scene), on_grid if scene.model.layout.n_cells else "Each edge shows its reward r."]


def _of_answer(scene: Scene, is_thinned: bool) -> list[str]:
    report = scene.report
    if scene.model.layout.n_cells:
        figures = "Each cell shows its value, and any reward r for entering it."
    elif report.predicts:
        figures = "Each state shows its value, and each edge its reward r."
    else:
        figures = "Each edge shows its reward r and its Q."
    thin = "an action taken by chance" if report.table.is_mixed else "a tie"
    key = f"Bold: the chosen action. Thin blue: {thin}." + " Orange: the path." * bool(scene.path and scene.path.pairs)
    discount = f"Discount {figure(scene.model.discount, 15)}. " * report.style.caption
    return [discount + figures, "Only the chosen actions are drawn." if is_thinned else key]
