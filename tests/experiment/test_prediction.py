"""What is said of a prediction."""

import json

import numpy as np
import pytest

import qldsl
from tests.support import cli, gallery, walk, world


@pytest.mark.parametrize("format", ["text", "json", "csv", "dot", "svg", "html"])
@pytest.mark.parametrize("name", ["house", "corners"])
def test_no_format_speaks_of_an_optimum_or_of_q(name, format):
    printed = gallery(name).learn("td", episodes=30).render(format)
    printed = printed.partition("<summary>Source")[0]
    assert not [word for word in ("optim", "loss", "exact Q", "its Q", "q_error", "best") if word in printed]
    assert format != "json" or not {"q"} & json.loads(printed).keys()


@pytest.mark.parametrize("method", ["td", "monte-carlo"])
def test_it_follows_the_policy_that_it_names(method):
    lines = "rooms a, good, bad; door a -> good reward 1; door a -> bad reward 0; goal good, bad"
    w = world(f"{lines}; policy keen {{ good 0.9, bad 0.1 }}; learn {method} {{ policy keen }}")
    result = w.learn(episodes=5000)
    assert result.visits.sum(axis=0) / 5000 == pytest.approx([0, 0.9, 0.1], abs=0.02)
    assert (result.verdict.policy, result.verdict.v_error) == ("keen", pytest.approx(abs(result.value("a") - 0.9)))


def test_it_has_no_q():
    result = walk().learn("td", episodes=5)
    assert np.isnan(result.Q).all()
    with pytest.raises(qldsl.UsageError, match="learns V and no Q"):
        result.render(show="q")


def test_a_state_that_it_never_visited_has_no_value():
    result = walk().trace("3,4,5,6", "td").result
    assert (result.value("2"), result.verdict.unvisited, result.verdict.close) == (None, ["1", "2"], False)


def test_a_policy_that_may_never_finish_has_no_values_to_be_close_to():
    w = world("rooms a, pit, out; door a -> pit, out; door pit -> pit; start a; goal out; discount 1")
    verdict = w.learn("td", episodes=5).verdict
    assert (verdict.close, verdict.v_error, verdict.causes[0].kind) == (False, None, "policy-never-finishes")
    assert json.loads(qldsl.compare(w, 2, method="td", episodes=5).render("json"))["cells"][0]["rms_error"]["runs"] == 0


def test_a_comparison_measures_what_each_run_does():
    settings = {"method": "td", "episodes": 10, "rate": 0.3, "lookahead": 2}
    comparison = qldsl.compare(walk(), 3, **settings)
    errors = np.array([walk().learn(seed=seed, **settings).history.rms_error for seed in range(3)])
    [cell] = comparison.cells
    assert cell.curves["rms_error"].mean == pytest.approx(errors.mean(axis=0))
    assert (cell.rms_error.mean, cell.mean_rms_error.mean) == pytest.approx((errors[:, -1].mean(), errors.mean()))
    assert not any("optimal" in comparison.render(format) for format in ("text", "json", "csv", "svg"))


def test_a_middling_lookahead_beats_both_ends():
    cells = qldsl.compare(walk(19), 20, {"lookahead": [1, 4, 512]}, method="td", episodes=10, rate=0.4).cells
    one, four, all_the_way = (cell.mean_rms_error.mean for cell in cells)
    assert four < min(one, all_the_way)


def test_a_fence_gives_its_policy_to_a_learner_that_it_names(tmp_path):
    (page := tmp_path / "a.md").write_text(f"```world method=td policy=random lambda=0.5\n{walk().source.text}\n```\n")
    cli("render", page)
    assert "Verdict: V is within" in page.read_text("utf-8")


def test_a_history_is_a_frame_and_visits_count_real_steps():
    result = gallery("house").learn("dyna-q", episodes=7)
    frame, history = result.history.to_frame(), result.history
    assert list(frame.columns) == ["episode", "reward", "steps", "first_action"]
    assert frame.episode.tolist() == list(range(1, 8))
    assert frame.steps.sum() == result.visits.sum() == len(history.step_reward)
    assert history.step_reward.sum() == frame.reward.sum()
    assert len(walk().learn("td", steps=50).history.to_frame().rms_error) > 1


def test_a_history_knows_which_first_actions_were_best():
    history = walk(discount=0.9).learn(episodes=30, explore=1).history
    assert history.first_optimal.tolist() == [action == "4" for action in history.first_action]
