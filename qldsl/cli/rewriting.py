"""A file of another format, rewritten as the text of a `.world`."""

from pathlib import Path

from qldsl.api.loading import load_bytes
from qldsl.compiler.compile import Compiled, Overrides
from qldsl.formats.read.foreign import ForeignFile
from qldsl.model.layout import Layout
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Problems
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
    if overrides.start is None and overrides.goal is None:
        statements = file.read(Problems(file.source))
    else:
        statements = _with_ends(load_bytes(data, path, overrides, files).compiled, overrides)
    if overrides.discount is not None:
        statements.append(st.Discount(st.Expression.of(overrides.discount)))
    is_piped = path.name == "<stdin>"
    title = [] if is_piped else [st.Title(st.Name(normal(printable(path.stem))))]
    origin = "" if is_piped else f"{printable(path.name)}, "
    text = f"# Imported from {origin}{file.format and file.format.name}.\n" + print_paragraphs([*title, *statements])
    if not any(isinstance(s, st.Goal) or (isinstance(s, st.Map) and "G" in "".join(s.rows)) for s in statements):
        text += "\n# There is no goal yet: add `goal PLACE`, and perhaps `start PLACE`.\n"
    return text


def _with_ends(compiled: Compiled, overrides: Overrides) -> list[st.Statement]:
    statements, ends, layout = list(compiled.statements), compiled.plan.ends, compiled.model.layout
    if overrides.start is not None and ends.starts is not None:
        statements.append(st.Start(_places(layout, ends.starts)))
    if overrides.goal is not None:
        clauses = (st.Clause("continuing"),) if ends.goals[0].continuing else ()
        statements = [statement for statement in statements if not isinstance(statement, st.Goal)]
        statements.append(st.Goal(_places(layout, ends.goals[0].places), clauses))
    return statements


def _places(layout: Layout, places: Ints) -> st.Places:
    return [
        st.Name(layout.name(place)) if place < layout.rooms.count else st.Cells.at(*layout.row_and_column(place)[::-1])
        for place in places.tolist()
    ]
