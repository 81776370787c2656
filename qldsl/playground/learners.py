"""The learners that a visitor may pick, and their settings."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from qldsl.api import options
from qldsl.api.world import World
from qldsl.learn.loop import method_module
from qldsl.methods import BATCH_Q, METHODS, SETTINGS, Learner


class Pick(NamedTuple):
    """As the command line's `--learner`, `--method` and settings."""

    learner: str | None = None
    method: str | None = None
    settings: Mapping[str, str] = {}

    def of(self, world: World) -> Learner:
        return options.learner(world.compiled.learners, self.learner, self.method, self.settings)

    def command(self, file: str) -> str:
        given = {"learner": self.learner, "method": self.method, **self.settings}
        words = (word for name, value in given.items() if value for word in (f"--{name}", value))
        return shlex.join(["qldsl", "run", file, *words])

    def for_walking(self, world: World) -> "Pick":
        """Batch Q-learning and sweeps follow no episodes, so there is no agent to steer."""
        learner = self.of(world)
        if learner.is_batch:
            return Pick(method="q-learning").for_walking(world)
        if learner.budget != "sweeps":
            return self
        return self._replace(settings={**{k: v for k, v in self.settings.items() if k != "sweeps"}, "episodes": "100"})


def first_pick(world: World) -> Pick:
    """One that takes single steps."""
    own = next((each.name for each in world.compiled.learners if not each.is_batch), None)
    return Pick(own, None if own else "q-learning")


def offered(world: World) -> dict[str, Any]:
    return {
        "own": [{"name": each.name, "label": _label(each)} for each in world.compiled.learners],
        "methods": [{"name": name, "meaning": method.meaning} for name, method in METHODS.items()],
    }


def described(learner: Learner) -> dict[str, Any]:
    """Of one that has every setting which it uses."""
    shown = [name for name in SETTINGS if name in learner.settings or name in learner.entry.variants]
    settings = [
        {"name": name, "value": str(learner.settings.get(name, "")), "meaning": SETTINGS[name].meaning}
        for name in shown
    ]
    rule = "" if learner.method == BATCH_Q else method_module(learner.module).__doc__ or ""
    return {
        "label": _label(learner),
        "settings": settings,
        "rule": rule.partition("\n\n")[2].rstrip() or learner.entry.meaning,
    }


def _label(learner: Learner) -> str:
    return str(learner._replace(settings={}))
