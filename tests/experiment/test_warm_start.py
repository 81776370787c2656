"""`initial`, from a result, an array or a file."""

import numpy as np
import pandas as pd
import pytest

import qldsl
from tests.support import HOUSE, cli, gallery, walk, world


def test_a_filled_state_counts_as_learned(tmp_path):
    w = gallery("four-by-three")
    exact = w.solve()
    for format in ("csv", "json"):
        (tmp_path / f"q.{format}").write_text(exact.render(format), "utf-8")
    frame = pd.DataFrame(exact.Q, w.states, w.actions)[::-1]
    for initial in (exact, exact.Q, exact.Q.tolist(), frame, tmp_path / "q.csv", str(tmp_path / "q.json")):
        for method in ("q-learning", "double-q"):
            verdict = w.learn(method, steps=1, rate=0, initial=initial).verdict
            assert (verdict.optimal, verdict.q_exact, verdict.q_whole, verdict.unvisited) == (True, True, True, [])
    assert qldsl.compare(w, 2, steps=50, rate=0, initial=exact).cells[0].updates_to_policy.mean < 20


@pytest.mark.parametrize("format", [None, "csv", "json"])
def test_states_are_matched_by_name_and_new_ones_start_as_usual(format, tmp_path):
    initial = world("rooms 1, 2, 3, 9; door 9 -> 1 -> 2 -> 3; goal 3 reward 8; discount 0.5").solve()
    if format:
        (path := tmp_path / f"q.{format}").write_text(initial.render(format), "utf-8")
    w = world("rooms 3, 0, 2, 1; door 0 -> 1 <-> 2 -> 3; start 2; goal 3 reward 8; discount 0.5")
    result = w.learn(steps=1, rate=0, initial=path if format else initial)
    assert [result.value(state) for state in "012"] == [None, 4, 8]
    assert result.Q[2, 3] == 0


def test_the_default_rate_keeps_a_warm_start_under_chance():
    w = gallery("four-by-three")
    assert w.learn(episodes=20, initial=w.solve()).verdict.q_error < 0.3


def test_what_a_result_never_learned_is_not_learned_by_its_heir():
    first = gallery("cliff").learn(steps=20)
    assert (
        set(gallery("cliff").learn(steps=1, initial=first).verdict.unvisited) >= set(first.verdict.unvisited) != set()
    )


def test_a_prediction_starts_from_values(tmp_path):
    exact = walk().evaluate("random")
    (tmp_path / "v.csv").write_text(exact.render("csv", "values"), "utf-8")
    for initial in (exact, exact.V, tmp_path / "v.csv", dict(zip(walk().states, exact.V))):
        assert walk().learn("td", steps=1, rate=0, initial=initial).verdict.close


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,4\nattic,1\n", "no number for this world"),
        ("state,4\n0,x\n", "an entry for 0 is not a number"),
        ("state,4\n0,inf\n", "must be between"),
        ("state,4\n0,1,2\n", "line 2 has 3 cells"),
        ("state,value\n0,1\n", "a number for each action"),
        ("state,best,tied\n0,4,\n", "lists actions"),
        ('{"format": 1}', "holds no `q`"),
        ("{", "not valid JSON"),
        ("", "empty"),
    ],
)
def test_a_wrong_file_is_explained(text, message, tmp_path):
    (path := tmp_path / "q.csv").write_text(text, "utf-8")
    assert message in cli("run", HOUSE, "--initial", path, status=2).stderr


def test_a_fault_in_a_worlds_own_table_is_shown_at_its_line():
    w = world('rooms a, b; door a -> b; goal b; learn sarsa { initial "absent.csv" }')
    with pytest.raises(qldsl.WorldError, match=r"4:23: error: sarsa cannot start from .*no such file"):
        w.learn()


def test_an_array_of_the_wrong_shape_is_explained():
    with pytest.raises(qldsl.UsageError, match=r"shape \(2, 2\), and this learner needs \(6, 6\)"):
        gallery("house").learn(initial=np.zeros((2, 2)))


@pytest.mark.parametrize(
    "fence", ["```world steps=1 rate=0 initial={}\n{}```\n", '```world\n{1}learn sarsa {{ initial "{0}" }}\n```\n']
)
def test_a_page_reads_a_table_beside_it_and_none_outside_its_roots(fence, tmp_path, monkeypatch):
    (tmp_path / "site" / "pages").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "site")
    page = tmp_path / "site" / "pages" / "a.md"
    for name, status in (("q.csv", 0), ("../../q.csv", 1)):
        (page.parent / name).write_text("state,b\na,77\n", "utf-8")
        page.write_text(fence.format(name, "rooms a, b\ndoor a -> b\ngoal b\n"), "utf-8")
        assert ("outside the folder" in cli("check", page, status=status).output) == status
