"""What a learner does about the settings that were left out."""

from qldsl.model.model import Model
from qldsl.settings import Learner, Value


def is_automatic(learner: Learner) -> bool:
    """Q-learning with no budget runs until it is right, unless a setting only makes sense in episodes."""
    rate = learner.settings.get("rate", Value.of(1))
    by_episodes = rate.kind == "schedule" or {"explore", "limit", "starts"} & set(learner.settings)
    return learner.method == "q-learning" and not learner.budget and not by_episodes


def complete(model: Model, learner: Learner) -> Learner:
    """The learner with every setting that its run will use."""
    defaults = {"seed": Value.of(0)}
    if not is_automatic(learner):
        size = model.n_states // max(len(model.layers.goals), 1)
        defaults |= {
            "explore": Value.of(0.1),
            "initial": Value.of(0),
            "limit": Value.of(max(1000, 100 * size) if model.ends.any() else max(100, 5 * size)),
            "planning": Value.of(10),
        }
        if not learner.budget:
            defaults["episodes"] = Value.of(min(max(1000, 20 * model.n_states), 100_000))
    explore = learner.settings.get("explore", Value.of(0.1))
    # Sarsa's target follows the next action, so its own exploration is chance too.
    is_noisy = model.has_chance or (learner.method == "sarsa" and (explore.first or explore.last))
    defaults["rate"] = Value("falling") if is_noisy else Value.of(1)
    full = learner._replace(
        settings={**learner.settings, **{k: v for k, v in defaults.items() if k not in learner.settings}}
    )
    ignored = dict(full.ignored())
    return full._replace(settings={name: value for name, value in full.settings.items() if name not in ignored})
