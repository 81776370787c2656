"""A file of another format, rewritten as the text of a `.world`."""

from pathlib import Path

import numpy as np

from qldsl.api.loading import from_process, from_statements
from qldsl.compiler.compile import Overrides
from qldsl.formats.read.foreign import ForeignFile
from qldsl.formats.read.merging import without_role
from qldsl.formats.read.rooms import CONTINUING, start
from qldsl.formats.write.to_statements import model_statements, spelt_out
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.source.files import Files
from qldsl.support.errors import UsageError
from qldsl.support.words import normal, printable
from qldsl.syntax import statements as st
from qldsl.syntax.printer import print_paragraphs


def rewrite(data: bytes, path: Path, overrides: Overrides, files: Files) -> str:
    """The start, goal and discount in `overrides` become statements, so that the text needs no option."""
    file = (
        None if path.suffix.lower() == ".world" else ForeignFile(data, path, files, overrides.reading, overrides.goal)
    )
    if file is None or file.is_world:
        raise UsageError(f"{path} is a world already; to write it for another tool, use `qldsl export`")
    content, discount = file.read(), overrides.discount
    if isinstance(content, list):
        statements = [part for statement in content for part in spelt_out(statement)]
        if overrides.start is not None or overrides.goal is not None:
            statements = _with_ends(statements, from_statements(content, file.source, "", overrides).model, overrides)
    else:
        model = from_process(content, file.source, "", overrides).model
        statements, discount = model_statements(model), content.discount if discount is None else discount
        if overrides.start is not None or content.starts is not None:
            statements.append(start(_places(model, model.starts), model.start_chances))
    if discount is not None:
        statements = [
            *(s for s in statements if not isinstance(s, st.Discount)),
            st.Discount(st.Expression.of(discount)),
        ]
    is_piped = path.name == "<stdin>"
    title = [] if is_piped else [st.Title(st.Name(normal(printable(path.stem))))]
    origin = "" if is_piped else f"{printable(path.name)}, "
    text = f"# Imported from {origin}{file.description}.\n" + print_paragraphs([*title, *statements])
    if not any(isinstance(s, st.Goal) or (isinstance(s, st.Map) and "G" in "".join(s.rows)) for s in statements):
        text += "\n# There is no goal yet: add `goal PLACE`, and perhaps `start PLACE`.\n"
    return text


def _with_ends(statements: list[st.Statement], model: Model, overrides: Overrides) -> list[st.Statement]:
    ends: list[st.Statement] = []
    if overrides.start is not None:
        ends.append(st.Start(_places(model, model.starts)))
    if overrides.goal is not None:
        clauses = () if model.ends[model.goals].all() else CONTINUING
        ends.append(st.Goal(_places(model, np.flatnonzero(model.goals)), clauses))
    replaced, is_map = tuple(map(type, ends)), model.layout.n_cells > 0
    return [
        *(part for s in statements for part in (without_role(s, is_map) if isinstance(s, replaced) else [s])),
        *ends,
    ]


def _places(model: Model, states: Ints) -> st.Places:
    layout = model.layout
    return [
        st.Name(layout.name(place)) if place < layout.rooms.count else st.Cells.at(*layout.row_and_column(place)[::-1])
        for place in model.state_place[states].tolist()
    ]
