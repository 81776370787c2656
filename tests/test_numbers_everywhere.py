"""The language is one: its parts work in reports, exports and the Gymnasium environment."""

import json
import types

import networkx as nx
import numpy as np
import pytest

import qldsl
from tests.render.pictures import texts
from tests.support import WORLDS, cli, gallery, world

WEIGHTED = "rooms a, b, c; start a chance 0.9 or b; action go -> c reward normal(2, 3); goal c"


@pytest.mark.parametrize("format", ["text", "json", "csv", "dot", "svg", "html"])
def test_the_ends_that_exits_add_are_in_no_report(format):
    w = world("rooms hall, roof, pit; door hall -> roof, pit; goal roof reward 1 on exit; trap pit reward -1 on exit")
    assert w.states[-2:] == w.ends == ["end", "failure"]
    for result in (w.solve(), w.learn(episodes=5)):
        assert "failure" not in result.render(format, "r,q,values,policy,path")
    assert w.solve().path("hall")[:4] == (["hall", "roof"], ["roof", "exit"], 1, True)


@pytest.mark.parametrize("name", ["book-grid", "hanoi", "battery"])
@pytest.mark.parametrize(("format", "show"), [("csv", "q"), ("csv", "policy"), ("json", None)])
def test_a_saved_table_reads_back(name, format, show, tmp_path):
    w = gallery(name)
    (tmp_path / "saved").write_text(w.solve().render(format, show), encoding="utf-8")
    assert w.evaluate(tmp_path / "saved").verdict.optimal


@pytest.mark.parametrize("format", ["npz", "graphml"])
def test_exports_and_imports_keep_the_starts_chances(format, tmp_path):
    saved = world(WEIGHTED).export(format)
    (path := tmp_path / f"a.{format}").write_bytes(saved if format == "npz" else saved.encode())
    for again in (
        qldsl.load(path),
        qldsl.loads(cli("import", path).stdout),
        qldsl.from_networkx(world(WEIGHTED).to_networkx()),
    ):
        assert again.model.start_distribution.tolist() == pytest.approx([0.9, 0.1, 0])


def test_the_environment_draws_starts_and_noise():
    env = world(WEIGHTED).to_gymnasium()
    env.reset(seed=0)
    starts, rewards = np.array([(env.reset()[0], env.step(0)[1]) for _ in range(4000)]).T
    assert (starts.mean(), rewards.mean(), rewards.std()) == pytest.approx((0.1, 2, 3), rel=0.1)
    table = types.SimpleNamespace(P=env.P, initial_state_distrib=env.initial_state_distrib)
    assert qldsl.from_gymnasium(table).model.start_chances.tolist() == pytest.approx([0.9, 0.1])


def test_numbers_are_parts_as_numbers():
    w = world("var t = -2..2; var size = 1, 5, 10; start t = -1; start size = 5; action wait -> here")
    assert w.parts(w.starts[0]) == {"t": -1, "size": 5}
    assert w.to_gymnasium(observation="parts").reset()[0] == {"t": -1, "size": 1}


def test_a_named_policy_works_in_commands_and_fences(tmp_path):
    printed = cli(
        "solve", WORLDS / "blackjack.world", "--policy", "twenty", "--format", "json", "--show", "values"
    ).stdout
    assert json.loads(printed)["values"]["sum=13, ace=1, dealer=2, soft=0, turn=player"] == pytest.approx(
        -0.2772, abs=5e-5
    )
    assert "did you mean `twenty`" in cli("solve", WORLDS / "blackjack.world", "--policy", "twenti", status=2).stderr
    (page := tmp_path / "a.md").write_text("```world policy=lazy\ngrid 2 x 1\npolicy lazy { left }\n```\n")
    cli("render", page)
    assert "The exact values of the policy lazy" in page.read_text(encoding="utf-8")


def test_two_numbers_are_a_grid_and_from_fixes_the_others():
    usable = gallery("blackjack", start="ace=1").solve()
    [row] = [line.split() for line in usable.render().split("Policy")[1].splitlines() if line.split()[:1] == ["18"]]
    assert row[1:] == ["hit", *["stick"] * 7, "hit", "hit"]
    assert {"sum", "dealer", "With ace=1, soft=0, turn=player; `--from` picks other values."} <= set(
        texts(usable.render("svg"))
    )


def test_one_number_is_a_line_with_every_tie_marked():
    result = gallery("gambler").solve()
    assert result.render("svg", "policy").count("<circle") == sum(map(len, result.policy.values()))
    assert ["50", "50", "49*"] in [line.split()[:3] for line in result.render().splitlines()]


def test_a_route_names_states_and_a_familys_actions():
    steps = (
        gallery("hanoi")
        .trace("small=0, middle=0, large=0, small_to(2), small=2, middle=0, large=0, middle_to(1)")
        .steps
    )
    assert [(step.action, step.next_state) for step in steps][1:] == [("middle_to(1)", "small=2, middle=1, large=0")]


def test_an_edge_that_costs_nothing_leaves_the_path_shortest():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        [("a", "z", 10), ("z", "y", 0), *((a, b, 0) for a, b in nx.utils.pairwise("abcdefg")), ("g", "z", 11)]
    )
    result = qldsl.from_networkx(graph, cost="weight", goal="z").solve()
    assert (result.path("a").states, result.value("a")) == (["a", "z"], -10)


def test_rounds_of_an_endless_world_need_only_a_keyword():
    w = world("rooms a, b; door a -> a reward 1; door a -> b; goal b; discount 1", endless=True)
    assert w.solve(iterations=3).value("a") == 3
    with pytest.raises(qldsl.WorldError, match="gains without end"):
        w.solve()
