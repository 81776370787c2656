import pytest

import qldsl
from tests.support import world


def test_a_name_that_ends_in_or_does_not_continue_its_line():
    with pytest.raises(qldsl.WorldError) as caught:
        world("rooms hall, corridor; dorr hall -> corridor; gaol corridor")
    assert [each.line for each in caught.value.diagnostics] == [2, 3]
