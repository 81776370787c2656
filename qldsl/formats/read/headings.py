"""What the columns of transitions, logs and edges are usually called."""

import re
from collections.abc import Callable, Sequence

from qldsl.formats.read.reading import Misread
from qldsl.support.words import listed

COLUMNS = ("state", "action", "chance", "next_state", "reward")
LOG_COLUMNS = ("state", "action", "reward", "next_state", "done")

_SPELLINGS = {
    "state": "state states currentstate fromstate statefrom startstate sourcestate idstatefrom s st s0 state0 "
    "observation observations obs from fromnode fromid source src origin current start u",
    "action": "action actions idaction a at act move",
    "chance": "chance probability probabilities transitionprobability transitionprob prob probs proba pr p",
    "next_state": "nextstate nextstates tostate stateto newstate endstate targetstate idstateto statenext state' "
    "stateprime s' sprime snext nexts ns sp st1 s2 state2 node2 s1 state1 nextobservation nextobservations nextobs "
    "successor next to tonode toid target destination dest dst end v",
    "reward": "reward rewards immediatereward expectedreward payoff rew r rt rt1",
    "cost": "cost costs weight distance dist length w",
    "done": "terminated terminal terminals isterminal done dones isdone end",
}
_BOOKKEEPING = re.compile(r"|(unnamed|episode|ep|step|time|trial|run|row|index|idx|id|seed|trunc|iter|level).*|t|i|n")
_NOISE = re.compile(r"(?<=.)\(.*\)|[^\w']|_")
_PRIMES = str.maketrans("’′", "''")


def roles(headings: Sequence[str]) -> dict[str, int]:
    """The column that has each role. Of several spellings, the plainest wins."""
    words = [_word(heading) for heading in headings]
    for first, second in (("s1", "s2"), ("state1", "state2"), ("node1", "node2")):
        if first in words and second in words:
            words[words.index(first)] = "state"
    found: dict[str, int] = {}
    for role, spellings in _SPELLINGS.items():
        for word in spellings.split():
            if word in words and words.index(word) not in found.values():
                found.setdefault(role, words.index(word))
    return found


def unexplained(headings: Sequence[str], columns: dict[str, int], is_numeric: Callable[[int], bool]) -> list[int]:
    """The columns of numbers that have no role, and do not merely count rows."""
    spare = sorted(set(range(len(headings))).difference(columns.values()))
    return [column for column in spare if not _BOOKKEEPING.fullmatch(_word(headings[column])) and is_numeric(column)]


def step_columns(headings: Sequence[str], kind: str | None, is_numeric: Callable[[int], bool]) -> dict[str, int]:
    """The columns of transitions or of a log, if their headings leave no doubt."""
    columns, words = roles(headings), [_word(heading) for heading in headings]
    hint = f"the columns are {listed(COLUMNS)}; a log has no chance, and may have `done`"
    for role in ("state", "action", "next_state"):
        if role not in columns:
            raise Misread(f"no column is called `{role}`: there are {_quoted(headings)}", hint)
    if "reward" in columns or not words[columns.get("cost", columns["state"])].startswith("cost"):
        columns.pop("cost", None)  # here a weight may as well be a chance
    for role, column in columns.items():
        if words.count(words[column]) > 1:
            raise Misread(f"two columns are called `{headings[column]}`", f"keep one for the {role}")
    if kind == "log" and "chance" in columns:
        del columns["chance"]  # as Gymnasium's `prob`: the frequencies say it again
    lacks = [] if "chance" in columns or kind == "log" else ["chance"]
    lacks += [] if columns.keys() & {"reward", "cost"} else ["reward"]
    if lacks and (spare := unexplained(headings, columns, is_numeric)):
        names = " or ".join(f"`{role}`" for role in lacks)
        advice = "; if each row is one step that was seen, give `--as log`" if lacks == ["chance"] else ""
        raise Misread(
            f"the column `{headings[spare[0]]}` holds numbers, and may be the {' or the '.join(lacks)}",
            f"call it {names}, or remove it{advice}",
        )
    return columns


def in_order(kind: str, width: int) -> dict[str, int]:
    """The columns of rows that have no headings."""
    order = LOG_COLUMNS if kind == "log" else COLUMNS
    if width not in (len(order), 4 if kind == "log" else len(order)):
        wanted = "state, action, reward, next state and perhaps done" if kind == "log" else listed(order)
        raise Misread(f"these rows have {width} columns, and no names for them", f"name them, or give {wanted}")
    return {role: column for column, role in enumerate(order[:width])}


def _quoted(headings: Sequence[str]) -> str:
    return listed([f"`{heading[:40]}`" for heading in headings if heading], most=8)


def _word(heading: str) -> str:
    return _NOISE.sub("", heading[:99].lower().translate(_PRIMES))
