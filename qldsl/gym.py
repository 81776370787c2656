"""Registers `World-v0`, for `gymnasium.make("qldsl.gym:World-v0", path="cliff.world")` and `make_vec`."""

import os
from typing import Any

from qldsl.support.errors import UsageError
from qldsl.support.extras import require

gymnasium = require("gymnasium", "gym", "`qldsl.gym`")

from qldsl.api.loading import Params, load  # noqa: E402
from qldsl.api.world import World  # noqa: E402
from qldsl.environment.single import WorldEnv  # noqa: E402

_LOADING = ("discount", "start", "goal", "kind", "legend", "missing", "both_ways")


class FileEnv(WorldEnv):
    """The world in a file, or a loaded one. It takes the keywords of `qldsl.load` and of `World.to_gymnasium`."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        params: Params = None,
        world: World | None = None,
        **keywords: Any,
    ) -> None:
        loading = {name: keywords.pop(name) for name in _LOADING if name in keywords}
        if world is None and path is not None:
            world = load(path, params, **loading)
        elif not isinstance(world, World):
            raise UsageError('give `world=`, a loaded World, or a file, as in `path="cliff.world"`')
        elif unused := [
            name for name, value in {"path": path, "params": params, **loading}.items() if value is not None
        ]:
            raise UsageError(f"`world=` is loaded already, so `{unused[0]}=` would be ignored; give it when loading")
        super().__init__(world, **keywords)


def vector_env(
    num_envs: int, autoreset_mode: Any = "NextStep", disable_env_checker: bool | None = None, **keywords: Any
) -> Any:
    """It takes what `gymnasium.make` does, so that any `vectorization_mode` can be given the same keywords."""
    from qldsl.environment.vector import WorldVectorEnv

    if keywords.get("max_episode_steps") == -1:  # to `make`, no limit
        del keywords["max_episode_steps"]
    return WorldVectorEnv(FileEnv(**keywords), num_envs, autoreset_mode)


gymnasium.register("World-v0", entry_point=f"{__name__}:FileEnv", vector_entry_point=f"{__name__}:vector_env")
