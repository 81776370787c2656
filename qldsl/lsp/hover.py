"""What the thing under the cursor means, in Markdown. Users' names appear only through `_code`."""

import re
from typing import NamedTuple

import numpy as np

from qldsl.api.world import World
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.symbols import PLACES, Symbol
from qldsl.lsp.checking import Checked
from qldsl.lsp.document import Document
from qldsl.methods import SETTINGS
from qldsl.model.layout import MOVES
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Span
from qldsl.support.words import counted, figure, listed, normal, printable, written
from qldsl.syntax import statements as st
from qldsl.syntax import vocabulary

_MOST_STATES = 8
_MOVE_MEANINGS = {move: f"A move {move.replace('-', ' and ')} on the page." for move in MOVES} | {
    "stay": "The move that goes nowhere. It never slips."
}


class Subject(NamedTuple):
    span: Span
    text: str
    places: Ints | None = None
    """Those whose values `with_values` adds."""


def subject_at(document: Document, offset: int) -> Subject | None:
    """All that can be said without solving the world."""
    if drawn := document.map_at(offset):
        return _map_cell(document, drawn, offset)
    if mention := document.mention_at(offset):
        return _symbol(document, mention.span, mention.symbol)
    statement = document.statement_at(offset)
    if statement is None:
        return None
    cells = next((each for each in st.nodes_in(statement, st.Cells) if each.span.start <= offset < each.span.end), None)
    if cells and document.declared and not isinstance(statement, st.Origin):
        found = document.declared.places.resolve([cells], skip=False)
        return Subject(cells.span, _where(document.declared.places, found).capitalize(), found) if len(found) else None
    span = document.word_at(offset)
    text = span and _keyword(statement, span, span.text.lower())
    return Subject(span, text) if span and text else None


def with_values(subject: Subject, checked: Checked | None) -> str:
    """`checked` is None while the world is being solved."""
    if subject.places is None:
        return subject.text
    if checked is None:
        values = "Still solving this world."
    elif checked.world:
        values = _values(checked.world, subject.places)
    elif checked.is_over_budget:
        values = "This world is too large to solve in the editor."
    else:
        values = "Values appear once the errors are mended."
    return f"{subject.text}\n\n{values}"


def _code(text: str) -> str:
    """A code span, within which Markdown and HTML mean nothing."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _keyword(statement: st.Statement, span: Span, word: str) -> str | None:
    is_name = any(name.span.start <= span[0] < name.span.end for name in st.names_in(statement))
    if word in vocabulary.FUNCTIONS and span.source and span.source.text.startswith("(", span.end):
        return _explained(word, *vocabulary.FUNCTIONS[word])
    first = vocabulary.SPELLINGS.get(word, word)
    if first in vocabulary.STATEMENTS and not is_name:
        entry = vocabulary.STATEMENTS[first]
        return _explained(first, entry.meaning, entry.examples)
    is_learner = isinstance(statement, st.Learn) or (isinstance(statement, st.Broken) and statement.keyword == "learn")
    if is_learner and word in SETTINGS:
        return _explained(word, SETTINGS[word].meaning, tuple(f"{word} {each}" for each in SETTINGS[word].examples))
    meanings = {} if is_name else vocabulary.KEYWORDS
    if is_learner:
        meanings = meanings | vocabulary.METHOD_MEANINGS
    elif is_name and isinstance(statement, st.Origin):
        meanings = vocabulary.CORNERS
    elif is_name and isinstance(statement, st.Moves | st.Block | st.Wall | st.Wind | st.ExpectBest):
        meanings = _MOVE_MEANINGS | (vocabulary.MOVE_SETS if isinstance(statement, st.Moves | st.Block) else {})
    return _explained(word, meanings[word]) if word in meanings else None


def _explained(word: str, meaning: str, examples: tuple[str, ...] = ()) -> str:
    lines = [f"{example}\n  …\n}}" if example.endswith("{") else example for example in examples]
    return f"**{word}**: {meaning}" + ("\n\n```world\n" + "\n".join(lines) + "\n```" if lines else "")


def _symbol(document: Document, span: Span, symbol: Symbol) -> Subject:
    text, places = (
        f"{symbol.kind.capitalize()} {_code(written(symbol.name))}",
        document.declared and document.declared.places,
    )
    variables = document.declared.inventory.layers.variables if document.declared else []
    if symbol.kind == "value":
        text += f" of the variable {_code(written(str(symbol.owner)))}"
    elif symbol.kind == "variable" and (
        own := [each for each in variables if each.name == symbol.name and each.is_number]
    ):
        text += f": {own[0].listed()}"
    elif symbol.kind == "variable":
        text += ": " + listed([_code(written(each)) for each in document.values(symbol.name)], most=12, joint="or")
    elif places and symbol.kind == "parameter" and (value := places.numbers.params.get(symbol.name)) is not None:
        text += f" = {figure(value, 12)}"
    elif places and isinstance(symbol.statement, st.Item):
        found = np.sort(places.resolve(symbol.statement.places))
        text += f", at {listed([_code(name) for name in places.layout.names(found[:5])], len(found))}" * bool(
            len(found)
        )
    elif places and symbol.kind in PLACES and (named := places.named(symbol.name)) is not None and len(named):
        return Subject(span, text if symbol.kind == "room" else f"{text}: {_where(places, named)}", named)
    return Subject(span, text)


def _where(places: Places, found: Ints) -> str:
    kind = "cell" if found.min() >= places.rooms.count else "room" if found.max() < places.rooms.count else "place"
    return f"{kind} {_code(places.layout.name(found[0]))}" if len(found) == 1 else counted(len(found), kind)


def _map_cell(document: Document, drawn: st.Map, offset: int) -> Subject | None:
    places = document.declared and document.declared.places
    if not places or places.drawing.statement is not drawn or places.drawing.is_unknown:
        return None
    start, end = document.source.line_span(offset)
    row_text, upto = _visible(document.text[start:end]), _visible(document.text[start : offset + 1])
    if offset == end or not row_text.strip() or not upto:
        return None
    grid = places.drawing.grid
    row = sum(bool(_visible(line).strip()) for line in document.text[drawn.offset : start].split("\n"))
    tiles = places.drawing.tiles[row * grid.width : (row + 1) * grid.width]
    if " " in places.drawing.characters:  # the row's first mark ties its columns to the grid's
        column = int((tiles != ord(" ")).argmax()) + len(upto) - 1 - (len(row_text) - len(row_text.lstrip()))
    else:
        column = -1 if upto[-1].isspace() else len("".join(upto.split())) - 1
    if not 0 <= column < grid.width:
        return None
    place, character = places.layout.cell(grid.x(column), grid.y(row)), chr(tiles[column])
    text = f"Cell {_code(places.layout.name(place))}"
    if character not in ".# ":
        text += f", drawn {_code(character)}"
    if places.layout.obstacles[place]:
        return Subject(Span(offset, offset + 1), f"{text}: an obstacle")
    return Subject(Span(offset, offset + 1), text, np.array([place], np.int32))


def _visible(text: str) -> str:
    return re.sub("[\u200b\ufeff]", "", normal(text))


def _values(world: World, places: Ints) -> str:
    model = world.model
    if places.max() >= model.layout.n_places:  # its map was saved a moment ago
        return "Still solving this world."
    states = np.flatnonzero(np.isin(model.state_place[: model.n_listed], places))
    if not len(states):
        if model.layout.obstacles[places].all():
            return "An obstacle: nothing enters it."
        for entrances, destinations in model.layout.portals:
            if np.isin(places, entrances).all():
                names = [_code(name) for name in model.layout.names(destinations[:5])]
                return f"A portal to {listed(names, len(destinations), joint='or')}."
        return "The agent is never here."
    # Those with the starting values come first, as `expect` lines are about them.
    fresh = model.fresh_state(int(places[0])) if len(places) == 1 else None
    shown = list(dict.fromkeys([*([] if fresh is None else [fresh]), *states[:_MOST_STATES].tolist()]))[:_MOST_STATES]
    if model.name(shown[0]) == model.layout.name(places[0]) and len(places) == len(states) == 1:
        verdict = _optimum(world, shown[0])
        return verdict[0].upper() + verdict[1:]
    lines = [f"- {_code(model.name(state))}: {_optimum(world, state)}" for state in shown]
    return "\n".join(lines + [f"- and {len(states) - len(shown):,} more"] * (len(states) > len(shown)))


def _optimum(world: World, state: int) -> str:
    model, table = world.model, world.optimum.table
    if model.ends[state]:
        return f"{'a ' * (model.role(state) != 'out of time')}{model.role(state)}, which ends the episode: value 0"
    if np.isnan(table.values[state]):
        return "cannot finish, so it has no value"
    pairs = model.pairs(state)
    best = pairs.start + np.flatnonzero(table.best[pairs.start : pairs.stop])
    names = [_code(name) for name in model.pair_names(best[:9])]
    return f"value **{figure(table.values[state])}**, best {listed(names, len(best), most=9, joint='or')}"
