"""Parts of the language that the generated worlds do not use, each against a figure worked out by hand."""

import pytest

import qldsl
from tests.support import world


def test_a_binomial_draw_has_the_binomial_chances():
    w = world("var n = 0..3; action toss -> here sets n = binomial(3, 0.25); discount 0.5")
    chances = {head: edge["chance"] for _, head, edge in w.to_networkx().out_edges("n=0", data=True)}
    assert chances == pytest.approx({"n=0": 27 / 64, "n=1": 27 / 64, "n=2": 9 / 64, "n=3": 1 / 64})


def test_a_file_that_is_included_twice_counts_once(tmp_path):
    (tmp_path / "plan.world").write_text("rooms a, b\ndoor a -> b\n")
    (tmp_path / "left.world").write_text('include "plan.world"\nstart a\n')
    (tmp_path / "main.world").write_text('include "plan.world"\ninclude "left.world"\ngoal b reward 7\n')
    both = qldsl.load(tmp_path / "main.world")
    assert (both.warnings, both.solve().value("a")) == ([], 7)


@pytest.mark.parametrize(("claimed", "errors"), [(4, 0), (8, 1)])
def test_a_claim_about_a_policys_q_is_discounted(claimed, errors):
    rooms = "rooms a, b, c; door a -> b -> c; goal c reward 8; discount 0.5"
    assert len(world(f"{rooms}; expect q at a taking b under random = {claimed}").check()) == errors
