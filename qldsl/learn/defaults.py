"""What a learner does about the settings that were left out."""

from qldsl.methods import METHODS, Learner
from qldsl.model.model import Model
from qldsl.settings import Value


def usual_episodes(model: Model) -> int:
    return min(max(1000, 20 * model.n_states), 100_000)


def complete(model: Model, learner: Learner) -> Learner:
    """The learner with every setting that its run will use."""
    method, size = METHODS[learner.method], model.n_states // max(len(model.layers.goals), 1)
    limit = max(1000, 100 * size) if model.ends.any() else max(100, 5 * size)
    usual = {"episodes": usual_episodes(model), "explore": 0.1, "initial": 0, "limit": limit, "seed": 0}
    defaults = {name: Value.of(number) for name, number in {**usual, **method.defaults}.items()}
    explore = learner.settings.get("explore", defaults["explore"])
    is_noisy = model.has_chance or (method.samples_its_policy and (explore.first or explore.last))
    defaults.setdefault("rate", Value("falling") if is_noisy else Value.of(1))
    absent = {name: value for name, value in defaults.items() if name not in learner.settings}
    return learner._replace(settings={**learner.settings, **absent}).without_ignored()
