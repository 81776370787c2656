"""Packs Python as bytecode: the modules that are loaded by now for the start, and the rest to be fetched on demand."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib._bootstrap_external import _code_to_hash_pyc  # what `py_compile` uses, which would need files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from slim import SITE

from qldsl.support.resources import cache_file

_OUT = Path("/out")
_STANDARD = next(each for each in sys.path if each.endswith(".zip"))
_NEVER = re.compile(
    r"(^|/)(tests?|testing|f2py|_pyinstaller|__pyinstaller|_examples|_pyrepl|tools)/|_tests\.|\.dist-info/"
    r"|^pygments/(lexers|styles|formatters)/|^qldsl/cli/"
)
_DATA = re.compile(r"^qldsl/(grammars|worlds)/|^lark/grammars/.*\.lark$")
_AT_ONCE = re.compile(
    r"^qldsl\.(compiler|learn|search|solve|render\.picture)\."
    r"|^(encodings\.(cp437|utf_8_sig|ascii|latin_1)|hashlib|hmac|secrets)$"
)


def everything() -> None:
    archives: dict[str, dict[str, bytes]] = defaultdict(dict)
    later: dict[str, str] = {}
    for is_standard, path, data in _files():
        if _DATA.search(path):
            archives["packages"][f"{SITE}/{path}"] = data
        if _NEVER.search(path) or not path.endswith((".py", ".so")):
            continue
        name = path.partition(".")[0].removesuffix("/__init__").replace("/", ".")
        if path.endswith(".py"):
            path, data = f"{path}c", _compiled(path, data)
        if name not in sys.modules and not _AT_ONCE.search(name):
            later[name] = "more-" + ("standard" if is_standard else name.partition(".")[0])
            archives[later[name]][path] = data
        else:
            archives["standard" if is_standard else "packages"][path if is_standard else f"{SITE}/{path}"] = data
    tables = cache_file("")
    archives["packages"] |= {str(path): path.read_bytes() for path in tables.glob("parser-*")}
    archives["packages"]["/later.json"] = json.dumps(later).encode()
    for name, members in archives.items():
        with ZipFile(_OUT / f"{name}.zip", "w") as archive:
            for path, data in members.items():
                archive.writestr(ZipInfo(path.lstrip("/")), data, ZIP_DEFLATED, 9)
    licences = (path for path in sorted(SITE.glob("*.dist-info/**/*")) if re.search("(?i)licen[cs]e", path.name))
    texts = (f"==== {path.relative_to(SITE)}\n\n{path.read_text('utf-8')}\n" for path in licences if path.is_file())
    (_OUT / "licences.txt").write_text("".join(texts), "utf-8")


def _files() -> Iterator[tuple[bool, str, bytes]]:
    with ZipFile(_STANDARD) as standard:
        yield from ((True, name, standard.read(name)) for name in standard.namelist())
    for path in sorted(SITE.rglob("*")):
        if path.is_file():
            yield False, str(path.relative_to(SITE)), path.read_bytes()


def _compiled(path: str, source: bytes) -> bytes:
    """Docstrings go, except where code reads them."""
    keeps_all = path.startswith(("qldsl/learn/methods/", "_pyodide/", "pyodide/", "graphviz/"))
    code = compile(source, path, "exec", dont_inherit=True, optimize=0 if keeps_all else 2)
    return bytes(_code_to_hash_pyc(code, bytes(8), checked=False))
