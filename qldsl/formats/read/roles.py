"""A grid's symbols as a map, with the statements that give them their roles and rewards."""

import math
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from itertools import chain, groupby

from qldsl.formats.read import legend as legends
from qldsl.formats.read import rooms
from qldsl.formats.read.reading import Given, Misread, unknown_format
from qldsl.formats.read.symbols import SymbolGrid
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import listed, written
from qldsl.syntax import statements as st

_LETTERED_REWARDS = 100
"""The commonest get a character each. The rest are paid by coordinates, since each character costs a pass."""
_STAND_INS = 20_000


def grid_statements(grid: SymbolGrid, given: Given) -> list[st.Statement]:
    counts, named = grid.counts, given.named or set()
    paid = {symbol: grid.numbers[symbol] for symbol in counts if given.kind == "rewards" and symbol in grid.numbers}
    roles = _roles(grid, counts, given.legend or {})
    _check_explained(grid, counts, given, {*roles, *paid})
    paid = {symbol: reward for symbol, reward in paid.items() if roles.get(symbol) != "wall"}
    for symbol, reward in paid.items():
        if not abs(reward) <= limits.REWARD:
            rooms.check_reward(reward, "this cell", grid.locate(symbol))
    rare = sorted(paid.keys() - roles.keys() - named, key=lambda symbol: (-counts[symbol], symbol))[_LETTERED_REWARDS:]
    unlettered = {symbol for symbol in rare if len(symbol) > 1}
    roles |= dict.fromkeys(unlettered, "floor")
    characters = _characters(counts, roles, {*paid} - unlettered, named)

    if isinstance(grid.rows[0], str):
        table = str.maketrans(characters)
        statements: list[st.Statement] = [st.Map([str(row).translate(table) for row in grid.rows])]
    else:
        statements = [st.Map(["".join(map(characters.__getitem__, row)) for row in grid.rows])]
    areas = [symbol for symbol in counts if symbol in named and characters[symbol] != symbol]
    statements += [st.Area(st.Name(symbol), rooms.places(characters[symbol])) for symbol in areas]
    names = characters | {symbol: symbol for symbol in areas}
    statements += _role_statements(roles, names, paid, counts.total())
    places = _runs(grid, unlettered) | {symbol: rooms.places([names[symbol]]) for symbol in paid.keys() - unlettered}
    if (usual := paid.get(max(paid, key=counts.__getitem__, default=""), 0)) < 0 < max(paid.values(), default=0):
        statements.append(st.RewardBumping(st.Expression.of(usual)))  # or pushing at a wall would be the only free step
    by_reward = sorted(paid, key=paid.__getitem__)
    return [*statements, *(st.RewardEntering(st.Expression.of(paid[symbol]), places[symbol]) for symbol in by_reward)]


def described(counts: Mapping[str, int]) -> str:
    """Such as "`0` (5 times) and `1` (once)"."""
    few = list(counts.items())[: legends.MOST_SYMBOLS]
    shown = [f"`{symbol[:20]}` ({'once' if count == 1 else f'{count:,} times'})" for symbol, count in few]
    return listed(shown, len(counts), legends.MOST_SYMBOLS)


def _roles(grid: SymbolGrid, counts: Counter[str], legend: Mapping[str, str]) -> dict[str, str]:
    by_value = {}  # so that `1` names `+1` too
    for symbol, role in legend.items():
        with suppress(ValueError):
            by_value[float(symbol)] = role
    roles = {s: legend.get(s) or by_value.get(grid.numbers.get(s, math.nan)) or legends.USUAL.get(s) for s in counts}
    return {symbol: role for symbol, role in roles.items() if role}


def _check_explained(grid: SymbolGrid, counts: Counter[str], given: Given, explained: Set[str]) -> None:
    strange = {symbol: count for symbol, count in sorted(counts.items()) if symbol not in explained}
    if given.named is not None:  # the compiler asks about single characters
        strange = {symbol: count for symbol, count in strange.items() if len(symbol) > 1 and symbol not in given.named}
    if not strange:
        return
    if len(strange) > legends.MOST_SYMBOLS and not (given.kind or given.legend) and given.named is None:
        raise unknown_format()
    first, few = next(symbol for symbol in counts if symbol in strange), list(strange)[: legends.MOST_SYMBOLS]
    if given.named is None:
        dots = {".": "floor"} if "." in counts and " " in counts else {}  # beside spaces, dots may be more than floor
        option = legends.template(few, {**dots, **(given.legend or {})})
        hint = f"give `{option}`, where {legends.FILL_IN}; in Python, `legend=`"
    else:
        hint = f"add a line such as `obstacle {written(first)}` or `floor {written(first)}`"
    if given.kind != "rewards" and first in grid.numbers:
        hint += "; if the numbers are rewards, give `--as rewards`"
    message = f"the grid has {described(strange)}, and nothing says what {'they are' if len(strange) > 1 else 'it is'}"
    raise Misread(message, hint, grid.locate(first))


def _characters(counts: Counter[str], roles: Mapping[str, str], paid: Set[str], named: Set[str]) -> dict[str, str]:
    """A symbol stays itself if a map can draw it, and would not take it for something else."""
    letters = chain(string.ascii_letters, map(chr, range(0x4E00, 0x4E00 + _STAND_INS)))
    spare = (letter for letter in letters if letter not in counts and letter not in named and letter not in "SGT")
    shared = {role: mark for role, mark in legends.MARKS.items() if mark not in named}
    if "T" in counts and roles.get("T") != "trap":
        shared.pop("trap", None)
    characters = {}
    for symbol in counts:
        role = roles.get(symbol)
        is_drawable = len(symbol) == 1 and symbol not in " }" and unicodedata.category(symbol)[0] in "LNPS"
        if (is_drawable and legends.USUAL.get(symbol, role) == role) or (len(symbol) == 1 and not role):
            characters[symbol] = symbol
        elif role and symbol not in paid and symbol not in named:
            characters[symbol] = shared.get(role) or shared.setdefault(role, next(spare, ""))
        else:
            characters[symbol] = next(spare, "")
    if not all(characters.values()):
        raise Misread(f"this grid has over {_STAND_INS:,} different symbols to name", "use fewer")
    return characters


def _role_statements(
    roles: Mapping[str, str], names: Mapping[str, str], paid: Mapping[str, float], cells: int
) -> Iterator[st.Statement]:
    def having(role: str, is_paid: tuple[bool, ...] = (False, True)) -> st.Places:
        own = sorted({names[symbol] for symbol in roles if roles[symbol] == role and (symbol in paid) in is_paid})
        is_usual = role != "trap" and own == [legends.MARKS[role]]
        return [] if is_usual else rooms.places(name for name in own if name not in (".", "#"))

    # A trap must cost more than the longest way round, or the agent would jump in.
    cost = min(10 ** math.ceil(math.log10(max(cells, 100) * max([1, *map(abs, paid.values())]))), limits.REWARD)
    statements: list[st.Floor | st.Obstacle | st.Start | st.Goal | st.Trap] = [
        st.Floor(having("floor")),
        st.Obstacle(having("wall")),
        st.Start(having("start")),
        st.Goal(having("goal")),
        st.Trap(having("trap", (True,))),
        st.Trap(having("trap", (False,)), rooms.paying(-cost)),
    ]
    return (statement for statement in statements if statement.places)


def _runs(grid: SymbolGrid, wanted: Set[str]) -> dict[str, st.Places]:
    places: dict[str, st.Places] = defaultdict(list)
    spend(prices.READ_STATEMENT * len(wanted))
    for y, row in enumerate(grid.rows if wanted else ()):
        x, down = 0, st.Extent(st.Expression.of(y))
        for symbol, run in groupby(row):
            first, x = x, x + len(list(run))
            if symbol in wanted:
                across = st.Extent(st.Expression.of(first), st.Expression.of(x - 1) if x - 1 > first else None)
                places[symbol].append(st.Cells(across, down))
    return places
