"""The files that hold worlds, and checking one as `qldsl check` and pytest both do."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from qldsl.embed import markdown, rest, snippets
from qldsl.embed.fence import Fence, HostPage
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files, Unreadable, decode

MARKDOWN = (".md", ".markdown")
_DIALECTS = (*MARKDOWN, ".qmd", ".mdx")
"""`render` writes in neither of the last two: Quarto draws its own results, and MDX has no HTML comments."""
FINDERS: dict[str, Callable[[HostPage], list[Fence]]] = {**dict.fromkeys(_DIALECTS, markdown.find), ".rst": rest.find}
WORLD = ".world"
_NOT_SOURCES = ("node_modules", "site-packages", "_build")


def walk(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The files under a folder, in order. Hidden folders, installed packages and Sphinx's output are passed over."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_SOURCES)
        yield from (Path(parent, name) for name in sorted(names) if Path(name).suffix.lower() in suffixes)


def read_bytes(path: Path, files: Files) -> bytes:
    try:
        return files.read(path)
    except Unreadable as error:
        raise WorldError([Diagnostic("error", f"cannot read this file: {error}", str(path))]) from None


def as_document(data: bytes, path: Path) -> HostPage:
    return HostPage(decode(data, str(path)), path.parent)


def fences_in(path: Path, files: Files, included: Files) -> list[Fence]:
    """`files` reads the page, and `included` its snippets."""
    document, find = as_document(read_bytes(path, files), path), FINDERS[path.suffix.lower()]
    if find is markdown.find and (whole := snippets.expanded(document, included)):
        return list(map(markdown.Originals(document).of, find(whole)))
    return find(document)


def short(path: str | Path) -> Path:
    """The path as diagnostics give it: from the current folder, if it lies there."""
    whole = Path(path).absolute()
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole
