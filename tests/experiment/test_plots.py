"""`compare --plot`, `--against` and `--smooth`, checked against single runs' histories."""

import csv
import io
import json
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import qldsl
from qldsl.experiment import measures, trials
from tests.support import HOUSE, WORLDS, cli, gallery, walk, world

CLIFF = WORLDS / "cliff.world"
SEEDS = range(3)


def line(found, **keywords):
    [plot] = qldsl.compare(found, seeds=SEEDS, graded=False, **keywords).report.plots
    return plot.lines[0]


def histories(found, **settings):
    return [found.learn(seed=seed, **settings).history for seed in SEEDS]


@pytest.mark.parametrize(
    ("measure", "figures"),
    [
        ("reward", lambda history: history.reward),
        ("steps", lambda history: history.steps),
        ("cumulative reward", lambda history: history.reward.cumsum()),
        ("RMS_error", lambda history: history.rms_error),
        ("first-optimal", lambda history: history.first_optimal),
        ("first-action=left", lambda history: np.array(history.first_action) == "left"),
    ],
)
def test_a_curve_is_the_mean_of_the_runs(measure, figures):
    grid = gallery("four-by-three")
    found = line(grid, plot=measure, episodes=30)
    table = np.array([figures(history) for history in histories(grid, episodes=30)], float)
    assert (found.x, found.runs) == (list(range(1, 31)), [3] * 30)
    assert found.mean == pytest.approx(table.mean(axis=0))
    high = table.mean(axis=0) + 4.302653 * table.std(axis=0, ddof=1) / 3**0.5
    assert found.high == pytest.approx(high.clip(max=1) if "first" in measure else high, abs=1e-4)


def test_a_budget_of_steps_is_plotted_by_step_while_the_world_changes():
    maze, settings = gallery("blocking-maze", params={"shift": 0}), {"method": "dyna-q", "steps": 2000}
    totals = np.mean([history.step_reward.cumsum() for history in histories(maze, **settings)], axis=0)
    for measure in ("cumulative-reward", "episodes"):  # each episode pays 1
        found = line(maze, plot=measure, **settings)
        assert (found.x, found.mean) == (list(range(2, 2001, 2)), pytest.approx(totals[1::2]))
    assert totals[-1] > 0


def test_regret_is_what_the_actions_gave_up_and_not_their_luck():
    bandit = world(
        "rooms a, b; start a; goal b; action good at a -> b reward normal(2, 5); action bad at a -> b reward 0.5"
    )
    poor = np.mean([np.cumsum(~each.first_optimal) for each in histories(bandit, episodes=50)], axis=0)
    assert line(bandit, plot="regret", episodes=50).mean == pytest.approx(1.5 * poor)
    assert line(bandit, plot="regret", steps=50).mean == pytest.approx(1.5 * poor)


def test_regret_over_whole_episodes_is_the_best_return_less_the_real_one():
    cliff = gallery("cliff")
    short = np.mean([np.cumsum(-13 - each.reward) for each in histories(cliff, episodes=20)], axis=0)
    assert line(cliff, plot="regret", episodes=20, learner="q-learning").mean == pytest.approx(short)


def test_loss_ends_at_the_tables_and_leaves_out_policies_that_never_finish():
    comparison = qldsl.compare(gallery("four-by-three"), seeds=8, plot="loss", episodes=300)
    found, [cell] = comparison.report.plots[0].lines[0], comparison.cells
    assert (found.mean[-1], found.runs[-1]) == (pytest.approx(cell.loss.mean), cell.loss.runs)
    assert 0 < min(found.runs) < 8
    assert "at the fewest" in comparison.render("svg")


def test_a_run_without_episodes_has_its_error_by_updates():
    [plot] = qldsl.compare(gallery("corners"), seeds=1, plot="rms-error", sweeps=10).report.plots
    assert plot.x_name == "updates"
    assert plot.lines[0].mean[0] > 1 > 1e-9 > plot.lines[0].mean[-1]


@pytest.mark.parametrize("span", [4, 1000])
def test_smoothing_averages_each_runs_last_episodes(span):
    cliff = gallery("cliff")
    rewards = np.mean([history.reward for history in histories(cliff, episodes=20)], axis=0)
    expected = [rewards[max(end - span, 0) : end].mean() for end in range(1, 21)]
    assert line(cliff, smooth=span, episodes=20, learner="q-learning").mean == pytest.approx(expected)


def test_against_gives_a_line_for_whatever_else_is_varied():
    vary = {"rate": [0.1, 0.3], "lambda_": [0, 0.5]}
    comparison = qldsl.compare(walk(), 3, vary, method="td", episodes=5, against="lambda")
    [plot] = comparison.report.plots
    assert [(each.varied, each.x) for each in plot.lines] == [({"rate": 0.1}, [0, 0.5]), ({"rate": 0.3}, [0, 0.5])]
    means = [cell.mean_rms_error.mean for cell in comparison.cells]
    assert [mean for each in plot.lines for mean in each.mean] == pytest.approx(means)


def test_against_takes_names_too():
    vary = {"method": ["sarsa", "q-learning"]}
    comparison = qldsl.compare(gallery("cliff"), 2, vary, episodes=5, plot="cumulative-reward", against="method")
    [found] = comparison.report.plots[0].lines
    assert (found.x, found.mean) == (vary["method"], pytest.approx([5 * c.reward.mean for c in comparison.cells]))
    assert ">sarsa</text>" in comparison.render("svg")


def test_render_can_ask_for_another_plot():
    options = {"seeds": [4, 9], "vary": {"rate": [0.2, 1]}, "episodes": 10}
    plain = qldsl.compare(gallery("cliff"), **options)
    with ProcessPoolExecutor(1) as pool:
        asked = qldsl.compare(gallery("cliff"), executor=pool, plot="regret", against="rate", graded=False, **options)
    for format in ("svg", "csv", "json", "html", "text"):
        assert plain.render(format, plot="regret", against="rate") == asked.render(format)
    assert asked.render("json", plot=[], against="") == plain.render("json")


def test_csv_and_json_hold_the_points_and_json_keeps_its_fields():
    command = "compare", CLIFF, "--seeds", 2, "--episodes", 3, "--vary", "rate=0.5", "--format"
    plot = "--plot", "steps,first-action=up"
    rows = list(csv.DictReader(io.StringIO(cli(*command, "csv", *plot).stdout)))
    document = json.loads(cli(*command, "json", *plot).stdout)
    points = [
        (each["measure"], found["learner"], *point)
        for each in document.pop("plots")
        for found in each["lines"]
        for point in zip(found["x"], found["mean"], found["low"])
    ]
    assert len(points) == 12
    assert [(r["measure"], r["learner"], *(float(r[key]) for key in ("x", "mean", "low"))) for r in rows] == points
    assert document == json.loads(cli(*command, "json").stdout)
    assert "plotted first-action=up" in cli(*command, "text", *plot).stdout


def test_a_picture_of_a_plot_grades_no_run(monkeypatch):
    monkeypatch.delattr(trials, "_controlling")
    assert "Regret" in cli("compare", CLIFF, "--episodes", 3, "--plot", "regret", "--format", "svg").stdout


def test_a_class_of_your_own_is_plotted():
    class Left:
        def __init__(self, task):
            self.Q, self.allowed = np.zeros(task.allowed.shape), task.allowed

        def act(self, state):
            return self.allowed[state].argmax()

        def update(self, *step):
            pass

    casino = gallery("casino")
    assert line(casino, method=Left, episodes=3, plot="regret").mean == pytest.approx([0.1, 0.2, 0.3])
    assert line(casino, method=Left, episodes=3, plot="first-action=play", starts="anywhere").x == [1, 2, 3]


def test_a_frame_has_a_row_for_each_run():
    pytest.importorskip("pandas")
    cliff = gallery("cliff")
    comparison = qldsl.compare(cliff, [5, 7], {"rate": [0.2, 1]}, episodes=20, plot="regret", graded=False)
    frame = comparison.to_frame()
    assert list(frame)[:5] == ["learner", "rate", "seed", "optimal", "loss"]
    assert (len(frame), list(frame.seed[:2])) == (8, [5, 7])
    last, rewards = frame.iloc[-1], cliff.learn(learner="sarsa", rate=1, seed=7, episodes=20).history.reward
    assert (last.reward, last.regret) == pytest.approx((rewards.mean(), (-13 - rewards).sum()))
    assert "mean_rms_error" in qldsl.compare(walk(), 2, method="td", episodes=2).to_frame()


def test_a_varied_name_never_hides_a_frames_column():
    pytest.importorskip("pandas")
    found = world("param reward = 1; rooms a, b; door a -> b; goal b reward 2 * reward")
    row = qldsl.compare(found, 1, {"reward": [3]}, episodes=2).to_frame().iloc[0]
    assert (row.varied_reward, row.reward) == (3, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plot regrets", "did you mean `regret`"),
        ("--plot fun", "the measures are reward, steps"),
        ("--plot first-action", "name the action"),
        ("--plot first-action=rihgt", "no action `rihgt`"),
        ("--plot reward=up", "only `first-action` names an action"),
        ("--against rate", "--vary rate=a,b,c"),
        ("--vary rate=1 --against rate --smooth 5", "nothing to `smooth`"),
        ("--plot loss --smooth 5", "plotted by updates"),
        ("--plot updates-to-policy", "plot it `against`"),
        ("--plot loss --method td", "plot `rms-error`"),
        ("--plot reward --method batch-q", "runs no episodes"),
        ("--plot reward --steps 1e12", "at most 20,000,000 steps"),
        ("--with smooth=3", "an argument of qldsl's own"),
    ],
)
def test_mistakes_are_named(options, message):
    assert message in cli("compare", CLIFF, *options.split(), status=2).stderr


@pytest.mark.parametrize("smooth", [0, 1.5, "much"])
def test_smooth_is_a_count(smooth):
    with pytest.raises(qldsl.UsageError, match="`smooth`"):
        qldsl.compare(qldsl.load(HOUSE), smooth=smooth)


def test_regret_is_refused_where_an_action_has_no_value():
    pit = world("rooms a, pit, b; start a; door a -> pit, b; goal b; discount 1")
    with pytest.raises(qldsl.UsageError, match="regret has no bound"):
        qldsl.compare(pit, plot="regret", episodes=5)


def test_a_run_that_grows_too_long_to_plot_is_stopped(monkeypatch):
    monkeypatch.setattr(measures, "MOST_PLOTTED", 100)
    with pytest.raises(qldsl.UsageError, match="at most 100 steps"):
        qldsl.compare(gallery("cliff"), plot="regret", episodes=50)
