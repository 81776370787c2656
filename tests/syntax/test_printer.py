"""What the printer writes parses back to the same world."""

import pytest

import qldsl
from qldsl.formats.read.rooms import declared
from qldsl.syntax import statements as st
from qldsl.syntax.printer import print_world


@pytest.mark.parametrize(
    "name", ["any", "Here", "when", "reward", "or", 'a "b" \\', "#1", "-1", "1.5", "x\u20d7", "部屋"]
)
def test_any_name_parses_back(name):
    room = st.Name(name)
    action = st.Action([room], [st.Name("a")], [st.Outcome(room), st.Outcome(room)])
    assert qldsl.loads(print_world([declared(["a", name]), action, st.Goal([room])])).states == ["a", name]
