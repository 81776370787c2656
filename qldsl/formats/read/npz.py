"""NumPy archives: what `qldsl export` writes, or a toolbox's `P` and `R`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qldsl.formats.read import binary, toolboxes
from qldsl.formats.read.process import Process, check_size
from qldsl.formats.read.reading import Given, Misread
from qldsl.support.words import listed

_EXPORTED = {"shape": "iu", "data": "f", "indices": "iu", "indptr": "iu", "R": "f", "state": "iu", "action": "iu"}
_EXPORTED |= {"states": "U", "actions": "U", "starts": "iu", "goals": "b", "ends": "b"}
"""Each array, and the kinds of value that it may hold."""


def read(given: Given) -> Process:
    arrays = binary.arrays(given.data)
    if arrays.keys() >= _EXPORTED.keys():
        process = _exported(arrays)
    elif arrays.keys() >= {"P", "R"}:
        process = toolboxes.from_matrices(arrays["P"], arrays["R"], None, None, None)
    else:
        hint = "give `P` and `R` as `from_arrays` takes them, one table, or what `qldsl export` wrote"
        raise Misread(f"this archive holds {listed([f'`{name}`' for name in arrays])}, which make no world", hint)
    if "discount" not in arrays:
        return process
    discount = arrays["discount"]
    _require("discount", discount.size == 1 and discount.dtype.kind in "iuf" and 0 <= discount.item() <= 1)
    return process._replace(discount=float(discount.item()))


def _exported(arrays: dict[str, NDArray[Any]]) -> Process:
    for name, kinds in _EXPORTED.items():
        _require(name, arrays[name].ndim == 1 and arrays[name].dtype.kind in kinds)
    chance, landing, firsts, starts = (arrays[name] for name in ("data", "indices", "indptr", "starts"))
    shape = n_pairs, n_states = len(arrays["R"]), len(arrays["states"])
    check_size(max(n_states, len(arrays["actions"])), len(chance))
    _require("indptr", len(firsts) == n_pairs + 1 and firsts[0] == 0 and firsts[-1] == len(chance))
    _require("indptr", (firsts[1:] >= firsts[:-1]).all())
    _require("indices", len(landing) == len(chance) and landing.min() >= 0 and landing.max() < n_states)
    _require("starts", len(starts) and starts.min() >= 0 and starts.max() < n_states)
    for name in ("goals", "ends"):
        _require(name, len(arrays[name]) == n_states)
    pair = np.arange(n_pairs, dtype=np.int32).repeat(np.diff(firsts).astype(np.int32))
    entries = pair, landing.astype(np.int32), chance.astype(float)
    names = arrays["states"].tolist(), arrays["actions"].tolist()
    process = toolboxes.from_entries(shape, entries, arrays["R"], arrays["state"], arrays["action"], *names)
    weights = arrays.get("start_chances")
    _require("start_chances", weights is None or (weights.shape == starts.shape and weights.dtype.kind == "f"))
    process = process._replace(starts=starts.astype(np.int32), start_weights=weights)
    return process._replace(ends=arrays["ends"].copy(), goals=arrays["goals"].copy())


def _require(name: str, holds: object) -> None:
    if not holds:
        raise Misread(f"the array `{name}` does not fit the others", "export the world again")
