import pickle

import numpy as np
import pytest

import qldsl
from tests.support import gallery, world


def test_names_and_tables():
    house = gallery("house")
    assert house.states == house.actions == list("012345")
    assert (house.allowed == ~np.isnan(house.R)).all()
    assert house.R[1].tolist() == pytest.approx([np.nan, np.nan, np.nan, 0, np.nan, 100], nan_ok=True)
    assert gallery("frozen-lake").actions == ["left", "down", "right", "up"]
    assert "(4,0) with key, coin1" in gallery("key-and-coins").states


def test_a_state_is_found_however_it_is_named():
    exact = gallery("key-and-coins").solve()
    assert exact.value("S") == exact.value((0, 0)) == exact.value("(0, 0)") == 2
    assert exact.value((0, 2)) == exact.value("(0,2) with key")
    with pytest.raises(qldsl.UsageError, match="no state"):
        exact.value((9, 9))
    assert "attic" not in exact.policy


def test_sparse_rows_are_a_distribution_for_each_pair():
    w = gallery("four-by-three")
    sparse = w.to_sparse()
    assert sparse.P.shape == (44, 11)
    assert sparse.P.sum(axis=1) == pytest.approx(np.ones(44))
    exact = w.solve()
    assert pytest.approx(exact.Q[sparse.state, sparse.action]) == sparse.R + sparse.P @ exact.V


def test_keywords_override_the_file():
    assert gallery("four-by-three", params={"step": -2}).solve().policy[(3, 2)] == ["right"]
    assert gallery("house", discount=0.5).solve().value(2) == 25
    assert gallery("house", start=2, goal=0).solve().path().states == ["2", "3", "4", "0"]
    assert gallery("house", goal=0).solve().value(4) == 100
    assert gallery("tolls", start="salón grande").solve().path().states[0] == "salón grande"
    assert gallery("cliff", start="3, 1").solve().path().states[0] == "(3,1)"
    assert len(gallery("robot", goal=(1, 1)).states) == 16


def test_a_budget_replaces_a_budget_and_what_went_with_it():
    assert "sweeps 5, rate 1, initial 0" in str(gallery("house").learn(sweeps=5))
    assert "planning" not in str(gallery("dyna-maze").learn("sarsa"))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"alpha": 0.5}, "called `rate`"),
        ({"episods": 5}, "did you mean `episodes`"),
        ({"rate": 2}, "between 0 and 1"),
        ({"episodes": 1.5}, "whole"),
        ({"episodes": 5, "steps": 5}, "only one"),
        ({"planning": 5}, "only for dyna-q"),
        ({"method": "sarza"}, "did you mean `sarsa`"),
        ({"learner": "nobody"}, "only replace, blend and scrambled"),
        ({"rate": float("nan")}, "cannot be"),
    ],
)
def test_a_wrong_keyword_is_explained(keywords, message):
    with pytest.raises(qldsl.UsageError, match=message):
        gallery("house").learn(**keywords)


def test_a_model_and_an_error_pickle():
    model = pickle.loads(pickle.dumps(gallery("taxi").model))
    assert model.state_names == gallery("taxi").states
    with pytest.raises(qldsl.WorldError) as caught:
        world("rooms a; goal b")
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics


def test_a_dense_table_past_the_limit_is_refused():
    w = world("rooms 0..9999; door 0 <-> 1..9999; goal 1")
    with pytest.raises(qldsl.UsageError, match="100,000,000 entries"):
        _ = w.R
    assert w.solve().value(2) == -2


def test_a_map_is_read_relative_to_its_world(tmp_path):
    (tmp_path / "plans é").mkdir()
    (tmp_path / "plans é" / "floor.txt").write_bytes(b"\xef\xbb\xbfS.X\r\n..G\r\n")
    (tmp_path / "my é.world").write_text('map "plans é/floor.txt"\nobstacle X', encoding="utf-8")
    w = qldsl.load(tmp_path / "my é.world")
    assert (w.title, w.solve().value("S")) == ("my é", -3)


@pytest.mark.parametrize("tolerance", [0, 0.011])
def test_a_tolerance_out_of_range_is_refused(tolerance):
    with pytest.raises(qldsl.UsageError, match=r"above 0 and at most 0\.01"):
        gallery("house").solve(tolerance)


def test_a_state_is_found_by_all_its_items_in_any_order():
    w = gallery("key-and-coins")
    exact = w.solve()
    assert exact.value("(0, 0) with coin1, key") == exact.V[w.states.index("(0,0) with key, coin1")] == -2
