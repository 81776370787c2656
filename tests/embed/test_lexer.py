import re

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number, String

from qldsl.embed.lexer import INNER_WORDS, WorldLexer
from qldsl.syntax.vocabulary import SPELLINGS, STATEMENTS
from tests.support import GALLERY, ROOT


def tokens(text):
    return [(kind, word) for kind, word in WorldLexer().get_tokens(text) if word.strip()]


def test_pygments_finds_it():
    assert isinstance(get_lexer_by_name("world"), WorldLexer)
    assert isinstance(get_lexer_for_filename("house.world"), WorldLexer)


def test_its_keywords_are_the_grammars():
    grammar = (ROOT / "grammars" / "world.lark").read_text(encoding="utf-8")
    stems = re.findall(r'^\w+\.2: ["/]([a-z]+?)(s\?)?["/]i', grammar, re.MULTILINE)
    assert len(stems) == len(re.findall(r"^\w+\.2:", grammar, re.MULTILINE))
    keywords = {stem for stem, _ in stems} | {stem + "s" for stem, plural in stems if plural}
    assert {*STATEMENTS, *SPELLINGS, *INNER_WORDS} == keywords


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_the_gallery_is_read_whole(path):
    text = path.read_text(encoding="utf-8")
    found = list(WorldLexer().get_tokens(text))
    assert "".join(word for _, word in found) == text
    assert Error not in {kind for kind, _ in found}


def test_a_keyword_may_name_a_room_even_on_a_continued_line():
    assert [kind for kind, word in tokens("GOAL start, # c\n  door\ndoorstep") if word != ","] == [
        Keyword,
        Name,
        Comment.Single,
        Name,
        Name,
    ]


def test_a_maps_obstacles_are_no_comment():
    found = tokens("map { # c\n  #.#\n}\ngrid 4x3")
    assert (String.Other, "  #.#\n") in found
    assert found[-4:] == [(Keyword, "grid"), (Number, "4"), (Keyword.Pseudo, "x"), (Number, "3")]
