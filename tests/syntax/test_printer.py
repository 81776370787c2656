"""What the printer writes parses back to the same world."""

import numpy as np
import pytest

import qldsl
from qldsl.formats.read.rooms import declared
from qldsl.syntax import statements as st
from qldsl.syntax.printer import print_paragraphs, print_world
from tests.support import GALLERY

NOT_PRINTED = (st.Learn, st.ExpectNumber, st.ExpectBest, st.ExpectPath)


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_the_gallery_prints_and_parses_back(path):
    world = qldsl.load(path)
    again = qldsl.loads(print_paragraphs(s for s in world.compiled.statements if not isinstance(s, NOT_PRINTED)))
    assert (again.states, again.discount) == (world.states, world.discount)
    assert np.array_equal(again.R, world.R, equal_nan=True)


@pytest.mark.parametrize("name", ["any", "Here", "reward", "or", 'a "b" \\', "#1", "-1", "1.5", "x\u20d7", "部屋"])
def test_any_name_parses_back(name):
    room = st.Name(name)
    action = st.Action([room], [st.Name("a")], [st.Outcome(room), st.Outcome(room)])
    assert qldsl.loads(print_world([declared(["a", name]), action, st.Goal([room])])).states == ["a", name]
