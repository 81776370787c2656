"""Registers `World-v0`, for `gymnasium.make("qldsl.gym:World-v0", path="cliff.world")`."""

import os
from typing import Any

from qldsl.support.errors import UsageError
from qldsl.support.extras import require

gymnasium = require("gymnasium", "gym", "`qldsl.gym`")

from qldsl.api.loading import Params, load  # noqa: E402
from qldsl.environment import WorldEnv  # noqa: E402

_LOADING = ("discount", "start", "goal", "missing")


class FileEnv(WorldEnv):
    """The world in a file. It takes the keywords of `qldsl.load` and of `World.to_gymnasium`."""

    def __init__(self, path: str | os.PathLike[str] | None = None, params: Params = None, **keywords: Any) -> None:
        if path is None:
            raise UsageError('name a world, as in gymnasium.make("qldsl.gym:World-v0", path="cliff.world")')
        loading = {name: keywords.pop(name) for name in _LOADING if name in keywords}
        super().__init__(load(path, params, **loading), **keywords)


gymnasium.register("World-v0", entry_point=f"{__name__}:FileEnv")
