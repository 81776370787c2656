"""What the tests of pictures share."""

import sys
from importlib.util import find_spec
from shutil import which
from xml.etree import ElementTree

import pytest

import qldsl
from qldsl.support.words import printable, quoted

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = [
    "<b>hall",
    "\"quoted\" 'too'",
    "back\\slash\\N\\",
    "&amp; &#60;",
    "bell\x07\x1b[0m",
    "</script><!--",
    "<i>",
    "_$x^2$ {a|b}",
    "厨房 ]]>",
]

needs_dot = pytest.mark.skipif(not which("dot"), reason="Graphviz is not on the PATH")
needs_layout = pytest.mark.skipif(not (which("dot") or find_spec("pygraphviz")), reason="no Graphviz")


def awkward_world(name):
    """A world in which the title, a room and an action all have this name; and how that should read."""
    word = quoted(name)
    lines = [f"world {word}", f"rooms {word}, out", f"action {word} at {word} -> out", "goal out reward 1"]
    return qldsl.loads("\n".join(lines)), printable(name)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def without(monkeypatch, *modules):
    """As if neither these modules nor `dot` were installed."""
    for module in modules:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setenv("PATH", "")
