"""`--show world`: the question, with no answer."""

import pytest

import qldsl
from qldsl.support.words import printable, quoted
from tests.render.pictures import AWKWARD, needs_dot, needs_layout, texts
from tests.render.test_dot import graphviz
from tests.support import GALLERY, LIGHT, ROOT, WORLDS, cli, gallery, world

pytestmark = needs_layout


def said(svg):
    return " ".join(texts(svg))


@pytest.mark.parametrize("format", ["svg", "dot"])
@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_the_question_is_the_same_whatever_the_answer(path, format):
    found = qldsl.load(path)
    question = found.solve().render(format, "world")
    assert question == found.evaluate("random").render(format, "world")
    assert "Discount" in question
    assert not [word for word in ("expect", "optim", "Path", "best action") if word in question]


@needs_dot
@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_graphviz_draws_the_question_without_a_warning(path):
    found = qldsl.load(path)
    assert found.title in texts(graphviz(found.solve().render("dot", "world"), "svg"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("four-by-three", {"slip 20%", "+1", "-1"}),
        ("gusts", {"wind up -1 or 0 or 1 in (3..8, 0..height - 1)", "param height = 7"}),
        ("key-and-coins", {"lock D needs key", "goal, on a condition", "+5", "D"}),
        ("recycling-robot", {"60%, r -3", "search"}),
        ("jumps", {"+10", "reward for the jump"}),
        ("gambler", {"here sets cash = cash - k", "Actions are not drawn; the rules give them."}),
        ("inventory", {"sets stock = stock + n - sold", "}"}),
    ],
)
def test_it_gives_the_chances_and_rewards(name, expected):
    assert expected <= set(texts(gallery(name).solve().render("svg", "world")))


def test_rooms_are_not_ranked_by_their_way_to_the_goal():
    assert "rank=same" in gallery("house").solve().render("dot")
    assert "rank=same" not in gallery("house").solve().render("dot", "world")


def test_comments_and_policies_stay_out():
    lines = ["grid 2x1", "goal (1,0)", "action rest {  # hint", "  # hint", "  reward -2", "}", "policy hint { right }"]
    svg = qldsl.loads("\n".join(lines)).solve().render("svg", "world")
    assert "reward -2" in texts(svg)
    assert "hint" not in svg


def test_options_replace_what_the_file_says():
    options = "--set", "height=5", "--from", "(1,1)", "--to", "(2,2)", "--show", "world", "--format", "svg"
    found = texts(cli("solve", WORLDS / "gusts.world", *options).stdout)
    assert "param height = 5" in found
    assert not {"start (0, 3)", "goal (7, 3)"} & set(found)


def test_rules_past_the_limit_are_counted():
    actions = "; ".join(f"action a{n} -> here" for n in range(40))
    assert "11 statements not shown" in said(world(f"grid 2x1; goal (1,0); {actions}").solve().render("svg", "world"))


@needs_dot
@pytest.mark.parametrize("name", AWKWARD)
def test_rules_stay_text(name):
    rule = f"action {quoted(name)} -> here"
    result = qldsl.loads(f"grid 2x1\ngoal (1,0)\n{rule}").solve()
    assert printable(rule) in texts(result.render("svg", "world"))
    assert printable(rule) in texts(graphviz(result.render("dot", "world"), "svg"))


def test_the_manual_shows_the_question_of_today():
    drawn = gallery("key-and-coins").solve().render("svg", "world")
    assert (ROOT / "docs" / "images" / "question.svg").read_text("utf-8") == drawn
