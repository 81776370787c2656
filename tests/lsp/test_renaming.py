"""The editor renames by the compiler's own record of names."""

import random
import re

import numpy as np
import pytest

import qldsl
from qldsl.lsp.document import Document
from qldsl.lsp.rename import Refused, rename
from tests.support import GALLERY, WORLDS

RIGHTLY_REFUSED = "fixed meaning|in a map is the|part of the range|stands in .* too|replaces the move"
ARRAYS = ("first_pair", "first_outcome", "next_state", "chance", "reward", "ends", "goals", "starts", "state_layer")


def renamed(document, symbol, name):
    text = document.text
    for span, new in reversed(rename(document, symbol, name)):
        text = text[: span.start] + new + text[span.end :]
    return Document(text, document.path)


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_renaming_every_name_gives_the_same_model(path, monkeypatch):
    monkeypatch.chdir(WORLDS)
    rng, document = random.Random(path.stem), Document(path.read_text(encoding="utf-8"), path)
    characters, fresh = rng.sample("αβγδεζηθικλμνξπρστυφ~@$", 20), set()
    names = {(kind, name) for kind, _, name in document.symbols.table}
    while waiting := [each for each in document.symbols.table.values() if (each.kind, each.name) in names]:
        symbol = rng.choice(waiting)
        spelling = "n{}" if symbol.kind in ("parameter", "local") else rng.choice(["n{}", "é-{}", "a b {}"])
        if symbol.kind == "action":  # a family's name has no quotes
            spelling = "act{}_"
        name = characters.pop() if symbol.kind == "map character" else spelling.format(f"{len(fresh)}z")
        try:
            document = renamed(document, symbol, name)
            fresh.add(name)
        except Refused as refusal:
            assert re.search(RIGHTLY_REFUSED, str(refusal)), symbol
            names.discard((symbol.kind, symbol.name))
    before, after = qldsl.load(path), qldsl.loads(document.text)
    assert all(np.array_equal(getattr(before.model, each), getattr(after.model, each)) for each in ARRAYS)
    assert all(map(np.array_equal, before.compiled.policies.values(), after.compiled.policies.values()))
    assert (after.check(), len(after.compiled.claims)) == ([], len(before.compiled.claims))
    assert {symbol.name for symbol in document.symbols.table.values()} >= fresh


def test_an_action_that_replaces_a_door_to_a_cell_has_no_name_of_its_own():
    text = 'grid 2 x 1\ndoor (0, 0) -> (1, 0)\naction "(1,0)" at (0, 0) -> here'
    assert Document(text, WORLDS / "a.world").mention_at(text.index("1,0")) is None


def test_a_hyphen_that_subtracts_hides_no_name():
    text = "var cash = 0..3\naction bet(k in 0..cash) -> here sets cash = cash-k"
    document = Document(text, WORLDS / "a.world")
    document = renamed(document, document.mention_at(len(text)).symbol, "stake")
    document = renamed(document, document.mention_at(4).symbol, "purse")
    assert document.text == "var purse = 0..3\naction bet(stake in 0..purse) -> here sets purse = purse-stake"
