import json
import re
import shutil
import subprocess
from itertools import cycle

import pytest

from qldsl.methods import METHODS, SETTINGS
from qldsl.syntax import vocabulary
from qldsl.syntax.grammar import lark_parser
from tests.support import GALLERY, ROOT

GRAMMARS = ROOT / "grammars"
RULES = json.loads((GRAMMARS / "world.tmLanguage.json").read_text(encoding="utf-8"))["repository"]
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (GRAMMARS / "node_modules/vscode-textmate").is_dir()),
    reason="needs node, and `npm install --prefix grammars`",
)


def lark_keywords():
    """Each spelling of each keyword, by its terminal."""
    found = re.findall(r'^(\w+)\.2: ["/](\w+)(\??)', (GRAMMARS / "world.lark").read_text(encoding="utf-8"), re.M)
    return {terminal: {word, word[:-1] if optional else word} for terminal, word, optional in found}


def alternatives(pattern):
    return set(re.search(r"\((?:\?:)?([a-z-]+(?:\|[a-z-]+)+)\)", pattern)[1].split("|"))


def test_keywords_are_in_step_with_the_parser():
    keywords = lark_keywords()
    every = set().union(*keywords.values())
    first = set().union(*(keywords.get(name, ()) for name in lark_parser().parse_interactive("", "start").accepts()))
    inner = next(rule for rule in RULES["words"]["patterns"] if rule.get("name") == "keyword.other.world")
    assert alternatives(RULES["statement"]["begin"]) == first == {*vocabulary.STATEMENTS, *vocabulary.SPELLINGS}
    assert alternatives(inner["match"]) - {"reward"} | {"x"} == every - first == set(vocabulary.KEYWORDS)


def tokenised(texts, scope="source.world"):
    """For each text, its visible tokens with their innermost scopes."""
    request = json.dumps({"scope": scope, "texts": texts})
    command = ["node", GRAMMARS / "tokenise.js"]
    output = subprocess.run(command, input=request, capture_output=True, encoding="utf-8", check=True, timeout=180)
    return [[(text.strip(), scopes[-1]) for text, scopes in each if text.strip()] for each in json.loads(output.stdout)]


@needs_node
def test_the_gallery_is_coloured_as_the_parser_reads_it():
    texts, keywords = [path.read_text(encoding="utf-8") for path in GALLERY], lark_keywords()
    for text, tokens in zip(texts, tokenised(texts), strict=True):
        parsed = lark_parser().parse_interactive(text, "start").exhaust_lexer()
        coloured = [word for word, scope in tokens if scope.startswith(("keyword.control", "keyword.other"))]
        read = [token.strip() for token in parsed if token.type in keywords]
        # `moves 4, stay` and a value called `on` are names that only a parser can tell from keywords.
        names = {str(token) for token in parsed if token.type not in keywords} & vocabulary.KEYWORDS.keys()
        assert [word for word in coloured if word not in names] == [word for word in read if word not in names]
        assert not [word for word, scope in tokens if scope in ("source.world", "meta.statement.world")]


@needs_node
def test_maps_strings_and_continued_lines():
    [tokens] = tokenised(['MAP { # a\n #S\n} # b\nrooms "#", # c\n  goal, door-step\ngrid 4x3'])
    scopes = {word: scope.removesuffix(".world") for word, scope in tokens}
    assert scopes["MAP"] == scopes["grid"] == "keyword.control"
    assert scopes["# a"] == scopes["# b"] == scopes["# c"] == "comment.line.number-sign"
    assert (scopes["#"], scopes['"#"'], scopes["x"]) == (
        "storage.type.obstacle",
        "string.quoted.double",
        "keyword.other",
    )
    assert scopes["goal"] == scopes["door-step"] == "variable.other"


@needs_node
def test_only_world_fences_are_coloured_and_an_open_map_ends_with_its_fence():
    page = "door\n```world show=q\nrooms a\nmap {\n```\ngoal\n```worldly\ntrap\n```\n~~~{world}\ngrid 1 x 1\n~~~"
    [tokens] = tokenised([page], "text.html.markdown")
    assert [word for word, scope in tokens if scope == "keyword.control.world"] == ["rooms", "map", "grid"]
    assert ("goal", "text.html.markdown") in tokens


@needs_node
def test_every_method_and_setting_is_coloured():
    texts = [f"learn {method} as x {{ {name} 1\n  {name} p }}" for method, name in zip(cycle(METHODS), SETTINGS)]
    for method, name, tokens in zip(cycle(METHODS), SETTINGS, tokenised(texts)):
        own = [(word, scope.split(".")[1]) for word, scope in tokens if scope.startswith("support.")]
        assert own == [(method, "function"), (name, "type"), (name, "type")]
