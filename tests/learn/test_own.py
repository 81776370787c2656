"""A user's own class."""

import inspect
import json
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby

import numpy as np
import pytest

import qldsl
from tests.support import HOUSE, cli, gallery, process, walk


class Mine:
    def __init__(self, task, beta=0.1):
        self.task, self.beta, self.steps, self.episodes = task, beta, [], 0
        self.Q = np.zeros((task.n_states, task.n_actions))

    def act(self, state):
        allowed = np.flatnonzero(self.task.allowed[state])
        return allowed[self.task.rng.integers(len(allowed))]

    def update(self, state, action, reward, next_state, ended):
        ahead = 0 if ended else self.Q[next_state, self.task.allowed[next_state]].max()
        self.Q[state, action] += self.beta * (reward + self.task.discount * ahead - self.Q[state, action])
        self.steps.append((state, action, reward, next_state, ended))

    def end_episode(self):
        self.episodes += 1


class Predictor:
    act = Mine.act

    def __init__(self, task):
        self.task, self.V = task, np.zeros(task.n_states)

    def update(self, state, action, reward, next_state, ended):
        self.V[state] += 0.02 * (reward + self.V[next_state] - self.V[state])


def test_it_gets_the_same_verdict_history_and_replay():
    house = gallery("house")
    result = house.learn(Mine, episodes=200, beta=1, seed=2)
    mine = result.instance
    assert (result.verdict.optimal, result.verdict.q_exact, result.history.loss[-1]) == (True, True, 0)
    assert "Mine: episodes 200, limit 1000, seed 2, beta 1" in str(result)
    assert mine.episodes == len(result.history) == sum(step[-1] for step in mine.steps) == 200
    assert result.updates == result.visits.sum() == len(mine.steps)
    assert all(reward == house.R[state, action] for state, action, reward, *_ in mine.steps)
    np.testing.assert_array_equal(mine.task.allowed, house.allowed)
    assert 'id="slider"' in result.render("html")
    assert house.learn(Mine, episodes=200, beta=1, seed=2).instance.steps == mine.steps


def test_it_takes_only_the_budget_limit_starts_and_seed_from_the_world():
    assert str(gallery("house").learn(Mine, learner="blend")).split("\n")[1] == "Mine: episodes 100, limit 1000, seed 0"


def test_a_cut_episode_is_not_ended():
    mine = gallery("cliff").learn(Mine, episodes=5, limit=3).instance
    assert (mine.episodes, len(mine.steps), any(step[-1] for step in mine.steps)) == (5, 15, False)


def test_a_class_with_only_v_is_graded_as_a_prediction():
    result = walk().learn(Predictor, episodes=2000)
    assert (result.verdict.policy, result.verdict.optimal) == ("random", None)
    assert result.verdict.v_error == pytest.approx(np.abs(result.instance.V[1:6] - np.arange(1, 6) / 6).max())
    mine, td = qldsl.compare(walk(), 10, learners={"mine": Predictor, "td": "td"}, episodes=300, rate=0.02).cells
    assert mine.rms_error.mean == pytest.approx(td.rms_error.mean, rel=0.4)


def test_it_is_compared_on_any_executor_and_each_learner_takes_its_own_settings():
    keywords = {"learners": {"mine": Mine, "q": "q-learning", "b": "blend"}, "episodes": 20, "explore": 0.5}
    here = qldsl.compare(gallery("house"), 4, {"beta": [1, 0.5]}, **keywords)
    assert [cell.learner for cell in here.cells] == ["mine", "q", "b"] * 2
    assert here.cells[3].settings == "Mine as mine: episodes 20, limit 1000, beta 0.5"
    with ProcessPoolExecutor(1) as pool:
        assert qldsl.compare(gallery("house"), 4, {"beta": [1, 0.5]}, pool, **keywords).cells == here.cells


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"act": lambda self, state: 0}, r"Wrong.act\(\d\) returned 0, which is not an allowed action"),
        ({"act": lambda self, state: -1}, "returned -1"),
        ({"act": lambda self, state: None}, "returned None"),
        ({"act": lambda self, state: np.array([1, 2])}, "returned array"),
        ({"act": None}, "needs a method `act"),
        ({"update": lambda self, s, a, *rest: self.Q.fill(np.nan)}, "Wrong.Q has become NaN at 0, `4`"),
        (
            {"update": lambda self, *step: setattr(self, "Q", np.zeros(3))},
            r"shape \(3,\), and this world needs \(6, 6\)",
        ),
        ({"__init__": lambda self, task: None}, "needs a `Q`"),
        ({"__init__": lambda self, task, depth: None}, "cannot call Wrong.*depth"),
    ],
)
def test_a_wrong_class_is_a_clear_error(members, message):
    with pytest.raises(qldsl.UsageError, match=message):
        gallery("house").learn(type("Wrong", (Mine,), members))


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "mine.py").write_text("import numpy as np\n" + inspect.getsource(Mine), "utf-8")
    return path


def test_the_command_line_loads_a_file(file):
    printed = cli("run", HOUSE, "--method", f"{file}:Mine", "--with", "beta=1", "--format", "json").stdout
    assert json.loads(printed)["verdict"]["q_error"] == 0
    printed = cli("compare", HOUSE, "--vary", f"method={file}:Mine,sarsa", "--with", "beta=1/2", "--seeds", 2).stdout
    assert "Mine: episodes 100, limit 1000, beta 0.5" in printed
    assert "sarsa as replace" in printed


def test_the_command_line_gives_words_and_large_numbers_their_python_values(file):
    for text, shown in {
        "False": "False",
        "true": "True",
        "None": "None",
        str(2**64 + 1): 2**64 + 1,
        "a": "'a'",
    }.items():
        file.write_text(
            "class Mine:\n  act = update = print\n  def __init__(self, task, x): raise KeyError(x)", "utf-8"
        )
        error = cli("run", HOUSE, "--method", f"{file}:Mine", "--with", f"x={text}", status=2).stderr
        assert error.endswith(f"KeyError: {shown}\n")


def test_a_file_that_the_class_leaves_open_is_flushed(file):
    log = file.with_name("log.txt")
    file.write_text(f"{file.read_text('utf-8')}\nLOG = open({str(log)!r}, 'w')\nLOG.write('kept')", "utf-8")
    assert process("run", HOUSE, "--method", f"{file}:Mine").returncode == 0
    assert log.read_text("utf-8") == "kept"


def test_runs_of_a_class_never_overlap():
    order = []

    class Noted(Mine):
        def end_episode(self):
            order.append(id(self.task))
            keep.append(self)
            time.sleep(0.001)

    keep = []
    qldsl.compare(gallery("house"), 6, method=Noted, episodes=5)
    assert [len(list(same)) for _, same in groupby(order)] == [5] * 6


def test_the_command_line_explains_a_fault_in_the_file(file):
    def error(name, command="run"):
        return cli(command, HOUSE, "--method", name, status=2).stderr

    assert "has no class `Yours`, only Mine" in error(f"{file}:Yours")
    assert "mine.py:Mine" in error(file)
    assert "cannot read" in error(f"{file}x:Mine")
    assert "a trace cannot see" in error(f"{file}:Mine", "trace")
    file.write_text(file.read_text("utf-8").replace("+= 1", "/= 0"), "utf-8")
    assert all("mine.py:17: ZeroDivisionError" in error(f"{file}:Mine", each) for each in ("run", "compare"))
    file.write_text("\nclass (", "utf-8")
    assert "mine.py:2: SyntaxError" in error(f"{file}:Mine")


def test_neither_a_world_nor_a_fence_runs_code(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    text = "rooms a, b\ndoor a -> b\ngoal b\n"
    (tmp_path / "a.world").write_text(f'{text}learn "{tmp_path}/mine.py:Mine"\n', "utf-8")
    (tmp_path / "a.md").write_text(f"```world method={tmp_path}/mine.py:Mine\n{text}```\n", "utf-8")
    for name in ("a.world", "a.md"):
        assert "error" in cli("check", tmp_path / name, status=1).output
    assert not (tmp_path / "ran").exists()
