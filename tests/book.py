"""The commands of docs/book.md."""

import re
import shlex

from tests.support import ROOT

IMAGES = ROOT / "docs" / "images" / "book"
_PAGE = (ROOT / "docs" / "book.md").read_text(encoding="utf-8").replace("\\\n", "")
COMMANDS = {name: shlex.split(words) for words, name in re.findall(r"(?m)^\$ qldsl (.*) -o (\S+)\.svg$", _PAGE)}
"""By the name of its picture: each one's arguments, less `-o`. They are for the gallery's folder."""
