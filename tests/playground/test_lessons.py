"""Stepping, playing and walking give the command line's numbers."""

import pytest

from qldsl.methods import METHODS
from tests.playground.asking import LOOKS, Asker, Refused, example, learning, page
from tests.support import LIGHT, gallery

VARIANTS = [("sarsa", {"lambda": 0.8}), ("sarsa", {"lookahead": 3}), ("q-learning", {"lambda": 0.5})]
STEPPING = [(method, {}) for method in METHODS if method != "batch-q"] + VARIANTS


@pytest.mark.parametrize(("method", "settings"), STEPPING)
def test_however_it_is_paused_a_run_ends_as_the_command_lines(method, settings):
    asker = learning("four-by-three", method, episodes=30, seed=4, **settings)
    for _ in range(7):
        asker("step")
    asker.finish(to_episodes_end=True)
    asker.finish(steps=9)
    frame, wanted = asker.finish(), gallery("four-by-three").learn(method, episodes=30, seed=4, **settings)
    assert asker("download", format="csv") == wanted.render("csv")
    assert frame["finished"] and "<svg" in frame["curve"]
    assert frame["verdict"]["lines"][0][1:] in wanted.render("text", "verdict")
    assert all(cause.mend in " ".join(asker("advise")["lines"]) for cause in wanted.verdict.causes)


@pytest.mark.parametrize(("method", "settings"), STEPPING)
def test_each_step_shows_one_update_and_the_table_after_it(method, settings):
    asker = learning("house", method, episodes=4, rate=0.5, **settings)
    traced = gallery("house").trace(method=method, episodes=4, rate=0.5, **settings)
    lesson, text, model = asker.session._lesson, traced.render(), traced.result.world.model
    while not lesson.finished:
        before, frame = lesson.updates, asker("step")
        assert lesson.updates - before == (not frame["note"])
        if not frame["note"]:
            update = traced.steps[lesson.updates - 1]
            assert frame["updates"][-1][1] in text and 'changed"' in frame["table"]
            with lesson.result() as result:
                if update.table in "QV":
                    state = model.find(update.state)
                    now = result.V[state] if update.table == "V" else result.Q[state, int(update.action)]
                    assert now == update.new
    assert lesson.updates == len(traced.steps) > 3


@pytest.mark.parametrize(("method", "settings"), STEPPING)
def test_walking_is_the_trace_of_that_route(method, settings):
    asker = learning("cliff", method, rate=0.5, **settings)
    route = ["up", "up", "down", *["right"] * 11, "down"]
    for action in route * 2:
        frame = asker("walk", action=action)
    traced = gallery("cliff").trace([route, route], method, rate=0.5, **settings)
    assert asker("download", format="csv") == traced.result.render("csv")
    assert frame["moment"].startswith("2 episodes · 30 steps") and frame["agent"]["name"] == "(0,3)"


@pytest.mark.parametrize("name", ["blocking-maze", "shortcut-maze"])
def test_a_world_that_changes(name):
    asker = learning(name, "q-learning", steps=3100)
    asker.finish()
    assert asker("download", format="csv") == gallery(name).learn("q-learning", steps=3100).render("csv")


def test_walking_goes_on_through_a_change_and_a_cut_episode():
    asker = Asker()
    asker.open(page("param n = 1\ngrid 4 x 2\nstart (0, 0)\ngoal (3, 1)\nobstacle (n, 1)\nafter 3 steps set n = 2"))
    asker.show({"method": "sarsa", "settings": {"limit": "5"}})
    names = [asker("walk", action=action)["agent"]["name"] for action in ["right", "down"] * 4]
    assert names[:4] == ["(1,0)", "(1,0)", "(2,0)", "(2,0)"] and asker.finish(steps=20)["moment"]


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_every_world_can_be_shown_walked_and_played(path):
    asker = Asker()
    assert not asker.open(example(path.stem))["problems"]
    assert "<svg" in asker.show()["picture"]["svg"]
    action = asker("walk")["agent"]["actions"][0]["name"]
    assert "1 step" in asker("walk", action=action)["moment"]
    assert asker.finish(steps=5)["updates"] and asker("look", looks=dict.fromkeys(LOOKS, True))["table"]


def test_no_step_waits_for_advice(monkeypatch):
    monkeypatch.delattr("qldsl.experiment.causes.verdict_of")
    asker = learning("cliff", "q-learning", episodes=2)
    assert asker("step")["verdict"]["grade"] == "open" and asker.finish()["verdict"]["grade"] == "poor"


def test_after_an_edit_it_says_how_far_the_learner_had_come():
    asker = learning("house", "q-learning")
    asker.finish(steps=12)
    asker("check", page=page(example("house")["text"].replace("0.8", "0.5")))
    assert asker.show({"method": "q-learning"}, keeps_up=True)["behind"] == 12


def test_a_run_without_end_returns_after_each_slice_and_names_the_command(monkeypatch):
    asker = learning("cliff", "sarsa", episodes="1e12")
    assert not asker("play")["arrived"]
    monkeypatch.setattr("qldsl.playground.lesson.MOST_UPDATES", 0)
    with pytest.raises(Refused, match=r"`qldsl run cliff\.world --method sarsa --episodes 1e12`"):
        asker("play")
