"""Catches a state that is spelt in two ways, which would otherwise pass for an end."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from qldsl.formats.read.reading import Misread, Offsets
from qldsl.model.rows import Mask

_SPACING = re.compile(r"[\s_\u200b\ufeff]+")
_BETWEEN_DIGITS = re.compile(r" (?:(?<![0-9] )|(?![0-9]))")
_FINAL_ZEROS = re.compile(r"\.(?<=[0-9]\.)0+(?![0-9])|(\.[0-9]*[1-9])0+(?![0-9])")


def folded(names: Sequence[str]) -> list[str]:
    """The names without case, spacing and a fraction's final zeros, but for a space that keeps two numbers apart."""
    text = "\0".join(names)  # one pass is far faster
    if text.count("\0") >= len(names):
        text = "\0".join(name.replace("\0", "\1") for name in names)
    if "." in text:
        text = _FINAL_ZEROS.sub(r"\1", text)
    return _BETWEEN_DIGITS.sub("", _SPACING.sub(" ", text.casefold())).split("\0")


def check_spellings(names: Sequence[str], is_sure: Mask, locate: Callable[[int], Offsets]) -> None:
    """`is_sure` marks the states that have a way out, or that the user named as goals."""
    if is_sure.all():
        return
    if (keys := folded(names)) == [*names]:
        return
    doubtful = {keys[state]: state for state in np.flatnonzero(~is_sure).tolist()}
    for other, key in enumerate(keys):
        if (state := doubtful.get(key, other)) != other:
            how = "case or spacing" if names[state].count("0") == names[other].count("0") else "final zeros"
            raise Misread(
                f"`{names[state]}` differs from `{names[other]}` only in {how}, and nothing leads out of it",
                "spell them alike; if it really is another state, rename it or give it as the goal",
                locate(state),
            )
