"""What a learner does about the settings that were left out."""

from qldsl.methods import RUN_SETTINGS, Learner
from qldsl.model.model import Model
from qldsl.settings import USUAL_EXPONENT, Value


def usual_episodes(model: Model) -> int:
    return min(max(1000, 20 * model.n_states), 100_000)


def complete(model: Model, learner: Learner, is_chancy: bool) -> Learner:
    """The learner with every setting that its run will use. `is_chancy` is of the world, and of a predicted policy."""
    method, size = learner.entry, model.n_states // max(len(model.layers.goals), 1)
    limit = max(1000, 100 * size) if model.ends.any() else max(100, 5 * size)
    is_greedy = learner.module == "monte_carlo" and learner.settings.get("starts") == Value("exploring")
    usual = {"episodes": usual_episodes(model), "explore": 0 if is_greedy else 0.1, "initial": 0, "limit": limit}
    defaults = {**{name: Value.of(number) for name, number in {**usual, "seed": 0}.items()}, **method.defaults}
    explore = learner.settings.get("explore", defaults["explore"])
    # At rate 1, accumulating traces overshoot even without chance.
    falls = is_chancy or learner.variant == "lambda" or (method.samples_its_policy and (explore.first or explore.last))
    defaults.setdefault("rate", Value("falling", USUAL_EXPONENT, USUAL_EXPONENT) if falls else Value.of(1))
    is_warm = "initial" in learner.settings and learner.settings["initial"].kind in ("file", "table")
    if is_warm and defaults["rate"].kind != "number":  # a first visit's rate of 1 would replace what was given
        defaults["rate"] = Value("schedule", 0.1, 0)
    absent = {n: v for n, v in defaults.items() if n not in learner.settings and (n in RUN_SETTINGS or not learner.own)}
    return learner._replace(settings={**learner.settings, **absent}).without_ignored()
