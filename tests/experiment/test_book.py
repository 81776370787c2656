"""Each command of docs/book.md draws the picture that the page shows, and that picture teaches its lesson.

`python -m benchmarks.book` redraws them.
"""

from itertools import pairwise

import numpy as np
import pytest

from qldsl import render
from tests.book import COMMANDS, IMAGES
from tests.support import WORLDS, cli, gallery


@pytest.fixture
def drawn(monkeypatch):
    """Runs a figure's command, with any more options, and gives the report that it drew."""
    reports, real = [], render.render
    monkeypatch.setattr(render, "render", lambda report, format: reports.append(report) or real(report, format))
    monkeypatch.chdir(WORLDS)

    def draw(name, *options):
        picture = cli(*COMMANDS[name], *options, "--format", "svg").stdout
        is_current = picture == (IMAGES / f"{name}.svg").read_text("utf-8")
        assert options or is_current
        return reports[-1]

    return draw


def curves(report, chart=0):
    """Each line's means, in the order of the legend."""
    return [np.array(line.mean) for line in report.plots[chart].lines]


def best_rates(report):
    """By the other varied setting: the least error, and the rate that has it."""
    return {next(iter(line.varied.values())): min(zip(line.mean, line.x)) for line in report.plots[0].lines}


def by_hand(report, ace):
    """Blackjack's state for each of the player's sums and the dealer's cards."""
    number = {name: state for state, name in enumerate(report.model.state_names)}
    name = "sum={}, ace={}, dealer={}, soft=0, turn=player".format
    return np.array([[number[name(total, ace, card)] for card in range(1, 11)] for total in range(12, 22)])


def test_every_figure_has_a_picture_and_a_test():
    assert len(COMMANDS) == 20
    assert {path.stem for path in IMAGES.iterdir()} == set(COMMANDS)
    assert all(any(test.startswith(f"test_{name.replace('-', '_')}_") for test in globals()) for name in COMMANDS)


def test_figure_2_2_exploring_pays(drawn):
    report = drawn("figure-2-2")
    greedy, rare, often = (curve[-100:].mean() for curve in curves(report))
    assert greedy + 0.2 < rare < often
    assert [curve[-1] for curve in curves(report, 1)] == pytest.approx([0.32, 0.6, 0.87], abs=0.01)


def test_figure_2_4_ucb_spikes_and_wins(drawn):
    greedy, ucb = curves(drawn("figure-2-4"))
    assert ucb[:20].argmax() + 1 == 11
    assert ucb[-500:].mean() > greedy[-500:].mean() + 0.1


def test_figure_3_2_a_is_worth_less_than_it_pays_and_b_more(drawn):
    assert drawn("figure-3-2").table.values[:5] == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)


def test_figure_3_5_the_optimum_goes_round_through_a(drawn):
    values = drawn("figure-3-5").table.values
    assert (values.argmax(), values[1]) == (1, pytest.approx(10 / (1 - 0.9**5)))


def test_figure_4_1_the_policy_is_right_long_before_the_values(drawn):
    rounds, best = drawn("figure-4-1").rounds, gallery("corners").optimum.table.best
    assert [not (each.table.best & ~best).any() for each in rounds] == [False] * 3 + [True] * 3
    assert [each.table.values[3] for each in rounds] == pytest.approx([0, -1, -2, -3, -8.97, -22], abs=0.005)


def test_figure_4_2_four_improvements_reach_the_optimum(drawn):
    values = [each.table.values for each in drawn("figure-4-2").rounds]
    assert len(values) == 5
    assert all((later > earlier).all() for earlier, later in pairwise(values))
    assert values[-1][[0, -1]] == pytest.approx([421.414, 636.990], abs=0.001)


def test_figure_4_3_values_rise_to_bold_play(drawn):
    report = drawn("figure-4-3")
    early, last = (each.table for each in report.rounds)
    assert (early.values <= last.values + 1e-12).all()
    assert len(np.unique(early.values.round(9))) == 8
    for cash, bets in {50: ["bet(50)"], 51: ["bet(1)", "bet(49)"]}.items():
        pairs = report.model.pairs(report.model.state_names.index(f"cash={cash}"))
        assert [report.model.pair_name(pair) for pair in pairs if last.best[pair]] == bets


def test_figure_5_1_only_twenty_and_more_are_worth_having(drawn):
    report = drawn("figure-5-1")
    values = report.table.values[by_hand(report, 0)]
    assert values[:8].max() < -0.4 < 0 < values[8:].min()
    errors = report.verdict.rms_error, drawn("figure-5-1", "--episodes", 10000).verdict.rms_error
    assert errors == pytest.approx((0.012, 0.081), abs=0.001)


def test_figure_5_2_exploring_starts_find_the_basic_strategy(drawn):
    report = drawn("figure-5-2")
    sticks = [np.array(report.model.pair_names(report.table.chosen[by_hand(report, ace).ravel()])) for ace in (0, 1)]
    hard, soft = (22 - (each == "stick").reshape(10, 10).sum(axis=0) for each in sticks)
    assert hard.tolist() == [17, 13, 12, 12, 12, 12, 17, 17, 17, 17]
    assert soft.tolist() == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]
    assert report.verdict.loss < 0.0002


def test_figure_5_1_can_show_the_usable_ace(drawn):
    report = drawn("figure-5-1", "--from", "ace=1", "--starts", "anywhere")
    assert "ace=1" in report.paths[0].states[0]
    assert not np.isnan(report.table.values[by_hand(report, 1)]).any()


def test_example_6_2_td_beats_monte_carlo(drawn):
    td, monte_carlo = np.reshape(curves(drawn("example-6-2")), (2, 4, 100))
    assert (td[:, -1] < monte_carlo[:, -1]).all()
    assert (np.diff(td[:, 10]) < 0).all()
    assert (np.diff(td[1:, -1]) > 0).all()


def test_example_6_5_episodes_come_faster(drawn):
    [ended] = curves(drawn("example-6-5"))
    assert (np.diff(ended[249::250], 2) > 0).all()
    assert ended[-1] > 150


def test_example_6_6_sarsa_earns_more_on_the_cliff(drawn):
    assert [curve[-200:].mean() for curve in curves(drawn("example-6-6"))] == pytest.approx([-50, -27], abs=2)


def test_figure_6_3_expected_sarsa_is_best_at_every_rate(drawn):
    sarsa, expected, q_learning = np.reshape(curves(drawn("figure-6-3")), (3, 2, 10))
    assert (expected > np.maximum(sarsa, q_learning)).all()
    assert expected.argmax(axis=1).tolist() == [9, 9]
    assert (np.diff(sarsa[1]) < 0).all()


def test_figure_6_5_double_q_learning_resists_the_casino(drawn):
    single, double = curves(drawn("figure-6-5"))
    assert single.max() > 0.9 > 0.55 > double.max()
    assert 0.05 < double[-50:].mean() < 0.08 < 0.11 < single[-50:].mean()


def test_figure_7_2_a_few_steps_are_best(drawn):
    report = drawn("figure-7-2")
    best = best_rates(report)
    assert sum(sum(line.runs) for line in report.plots[0].lines) == 11_000
    assert (min(best, key=best.get), best[4][1]) == (4, 0.4)
    assert all(longer[1] <= shorter[1] for shorter, longer in pairwise(best.values()))


def test_figure_8_2_planning_saves_episodes(drawn):
    none, some, much = ((curve < 25).argmax() + 1 for curve in curves(drawn("figure-8-2")))
    assert (20 <= none <= 30, some, much) == (True, 5, 3)


def test_figure_8_4_a_bonus_finds_the_moved_gap(drawn):
    plain, curious = (np.diff(curve[[233, 333, 366, 900, 999]]) for curve in curves(drawn("figure-8-4")))
    assert max(plain[1], curious[1]) < 2 < 15 < min(plain[0], curious[0])
    assert curious[3] > 2 * plain[3]


def test_figure_8_5_only_a_bonus_finds_the_shortcut(drawn):
    plain, curious = (1200 / (curve[-1] - curve[-201]) for curve in curves(drawn("figure-8-5")))
    assert 10 < curious < 16 < plain  # steps an episode; the two ways take 10 and 16


def test_example_8_4_prioritized_sweeping_needs_fewer_updates(drawn):
    report = drawn("example-8-4")
    dyna, sweeping = curves(report)
    assert 35 < min(dyna / sweeping) < max(dyna / sweeping) < 55
    assert [line.runs for line in report.plots[0].lines] == [[10] * 5] * 2
    assert (report.models[0].n_states, report.models[-1].n_states) == (47, 1692)


def test_figure_12_6_a_middling_lambda_is_best(drawn):
    report = drawn("figure-12-6")
    best = best_rates(report)
    assert (min(best, key=best.get), best[0.8]) == (0.8, (pytest.approx(0.26, abs=0.005), 0.3))
    assert all(curve[-1] > 1e6 for curve in curves(report)[3:])
