"""One method for each rule of the grammar. Each is called as its rule is read, so no tree is built."""

from typing import Any, NamedTuple

from qldsl.source.diagnostics import LINE_END, Span
from qldsl.support import limits
from qldsl.support.words import normal, unquoted
from qldsl.syntax import statements as st

Parts = list[Any]

_OPERATORS = {"MINUS": "-", "_CROSS": "*", "_COMMA": ",", "_OR": "or", "_DOTS": ".."}
_COMPARISONS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
_new = tuple.__new__
"""Makes a named tuple from all its fields, in half the time of its own constructor."""


class Token(NamedTuple):
    type: str
    value: str
    span: Span


def _line(parts: Parts) -> Span:
    start, _, source = parts[0].span
    return _new(Span, (start, LINE_END, source))


def _span(first: Any, last: Any) -> Span:
    return first.span if first is last else first.span.to(last.span)


def _name(token: Token) -> st.Name:
    terminal, text, span = token
    return st.Name(unquoted(text), span) if terminal == "STRING" else _new(st.Name, (normal(text), span, True))


def _path(token: Any) -> st.Name:
    """Not in NFC, since files are not names."""
    return _name(token)._replace(text=token.value[1:-1].replace("\\\\", "\\").replace('\\"', '"'))


def _term(token: Token) -> float | str | st.Name:
    terminal, text, _ = token
    if terminal == "NUMBER":
        return float(text.replace("−", "-"))
    if terminal in ("WORD", "LABEL", "STRING"):
        return _name(token)
    return _OPERATORS.get(terminal) or _COMPARISONS.get(text) or text.lower()


def _end_of_range(end: st.Expression) -> st.Name | st.Expression:
    is_digits = len(end.terms) == 1 and end.span.text.isdigit()
    return st.Name(end.span.text, end.span, True) if is_digits else end


class Builder:
    """A rule with no method here passes its parts on to the rule that uses it."""

    places = labels = values = actions = declared = slips = weighted = list
    clauses = assignments = holdings = share = tuple

    def title(self, parts: Parts) -> st.Title:
        return st.Title(parts[1], _line(parts))

    def include(self, parts: Parts) -> st.Include:
        return st.Include(_path(parts[1]), _line(parts))

    def param(self, parts: Parts) -> st.Param:
        return st.Param(_name(parts[1]), parts[2], _line(parts))

    def rooms(self, parts: Parts) -> st.Rooms:
        return st.Rooms(parts[1], _line(parts))

    def grid(self, parts: Parts) -> st.Grid:
        return st.Grid(parts[1], parts[2], _line(parts))

    def map(self, parts: Parts) -> st.Map:
        opening, *rows, _closing = parts[1].value.split("\n")
        return st.Map(rows, parts[1].span.start + len(opening) + 1, _line(parts))

    def map_file(self, parts: Parts) -> st.MapFile:
        return st.MapFile(_path(parts[1]), _line(parts))

    def origin(self, parts: Parts) -> st.Origin:
        return st.Origin(parts[1], parts[2], _line(parts))

    def area(self, parts: Parts) -> st.Area:
        return st.Area(parts[1], parts[2], _line(parts))

    def floor(self, parts: Parts) -> st.Floor:
        return st.Floor(parts[1], _line(parts))

    def obstacle(self, parts: Parts) -> st.Obstacle:
        return st.Obstacle(parts[1], _line(parts))

    def door(self, parts: Parts) -> st.Door:
        both_ways = [arrow.type == "BOTH_WAYS" for arrow in parts[2:-1:2]]
        return st.Door(parts[1:-1:2], both_ways, parts[-1], _line(parts))

    def moves(self, parts: Parts) -> st.Moves:
        return st.Moves(parts[1], parts[2], _line(parts))

    def wall(self, parts: Parts) -> st.Wall:
        return st.Wall(parts[1], parts[2], _line(parts))

    def block(self, parts: Parts) -> st.Block:
        return st.Block(parts[1], parts[2], _line(parts))

    def bump(self, parts: Parts) -> st.Bump:
        return st.Bump(parts[1].type == "FORBID", _line(parts))

    def slip(self, parts: Parts) -> st.Slip:
        ways = [way.type.lower() for way in parts[1][1::2]] or ["sideways"]
        return st.Slip(list(zip(parts[1][::2], ways)), parts[2], _line(parts))

    def wind(self, parts: Parts) -> st.Wind:
        return st.Wind(parts[1], parts[2:-1], parts[-1], _line(parts))

    def portal(self, parts: Parts) -> st.Portal:
        return st.Portal(parts[1], parts[3], parts[2].type == "BOTH_WAYS", _line(parts))

    def action(self, parts: Parts) -> st.Action:
        block = None if parts[5:] else parts[4]
        return st.Action(parts[1], parts[2], parts[5:], parts[3], _line(parts), block)

    def family(self, parts: Parts) -> st.Family:
        return st.Family(_name(parts[0]), parts[2:-1], _span(parts[0], parts[-1]))

    def index(self, parts: Parts) -> st.Index:
        return st.Index(_name(parts[0]), parts[1], parts[2])

    def member(self, parts: Parts) -> st.Member:
        return st.Member(_name(parts[0]), parts[2:-1], _span(parts[0], parts[-1]))

    def outcome(self, parts: Parts) -> st.Outcome:
        return st.Outcome(None if isinstance(parts[0], Token) else parts[0], parts[1])

    def effects(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(part for part in parts if not isinstance(part, Token))

    def let(self, parts: Parts) -> st.Let:
        return st.Let(_name(parts[-2]), parts[-1])

    change = let

    def item(self, parts: Parts) -> st.Item:
        return st.Item(parts[1], parts[2], parts[3], _line(parts))

    def variable(self, parts: Parts) -> st.Variable:
        return st.Variable(parts[1], parts[2], _line(parts))

    def lock(self, parts: Parts) -> st.Lock:
        return st.Lock(parts[1], parts[3], _line(parts))

    def each_step(self, parts: Parts) -> st.EachStep:
        return st.EachStep(parts[3], _line(parts))

    def horizon(self, parts: Parts) -> st.Horizon:
        return st.Horizon(parts[1], _line(parts))

    def start_at(self, parts: Parts) -> st.Start:
        shares = tuple((len(each[0]), each[-1]) for each in parts[1:])
        is_weighted = len(shares) > 1 or shares[0][1] is not None
        places = [place for each in parts[1:] for place in each[0]]
        return st.Start(places, _line(parts), shares if is_weighted else ())

    def start_values(self, parts: Parts) -> st.StartValues:
        return st.StartValues(parts[1], parts[2], _line(parts))

    def goal(self, parts: Parts) -> st.Goal:
        return st.Goal(parts[1], parts[2], False, _line(parts))

    def goal_any(self, parts: Parts) -> st.Goal:
        return st.Goal(parts[1], parts[2], True, _line(parts))

    def goal_when(self, parts: Parts) -> st.Goal:
        return st.Goal(None, parts[2], False, _line(parts), parts[1])

    def trap(self, parts: Parts) -> st.Trap:
        return st.Trap(parts[1], parts[2], _line(parts))

    def trap_when(self, parts: Parts) -> st.Trap:
        return st.Trap(None, parts[2], _line(parts), parts[1])

    def reward_per(self, parts: Parts) -> st.RewardPer:
        return st.RewardPer(parts[1], parts[2].type.lower(), _line(parts))

    def reward_entering(self, parts: Parts) -> st.RewardEntering:
        return st.RewardEntering(parts[1], parts[2], _line(parts))

    def reward_leaving(self, parts: Parts) -> st.RewardLeaving:
        return st.RewardLeaving(parts[1], parts[2], _line(parts))

    def reward_taking(self, parts: Parts) -> st.RewardTaking:
        return st.RewardTaking(parts[1], parts[2], _line(parts))

    def reward_bumping(self, parts: Parts) -> st.RewardBumping:
        return st.RewardBumping(parts[1], _line(parts))

    def discount(self, parts: Parts) -> st.Discount:
        return st.Discount(parts[1], _line(parts))

    def clause(self, parts: Parts) -> st.Clause:
        keyword, span = parts[0].type.lower(), parts[0].span
        if keyword == "sets":
            return st.Clause(keyword, None, parts[1], span)
        return st.Clause("on exit" if keyword == "on" else keyword, parts[1] if parts[1:] else None, (), span)

    def assignment(self, parts: Parts) -> st.Assignment:
        return st.Assignment(*parts)

    holding = assignment

    def learn(self, parts: Parts) -> st.Learn:
        settings = [part for part in parts[3:] if isinstance(part, st.Setting)]
        return st.Learn(parts[1], parts[2], settings, _line(parts))

    def setting(self, parts: Parts) -> st.Setting:
        return st.Setting(_name(parts[0]), parts[1])

    def amount(self, parts: Parts) -> st.SettingValue:
        first, _arrow, last = parts
        if last is None:
            return st.SettingValue("number", (first,), first.span)
        return st.SettingValue("schedule", (first, last), _span(first, last))

    def softmax(self, parts: Parts) -> st.SettingValue:
        amount = self.amount(parts[1:])
        return st.SettingValue("softmax", amount.numbers, _span(parts[0], amount))

    def word(self, parts: Parts) -> st.SettingValue:
        return st.SettingValue(parts[0].type.lower(), tuple(parts[1:]), _span(parts[0], parts[-1]))

    random = ucb = word

    def after(self, parts: Parts) -> st.After:
        return st.After(parts[1], parts[4:], _line(parts))

    def policy(self, parts: Parts) -> st.Policy:
        return st.Policy(parts[1], [part for part in parts[2:] if isinstance(part, st.Choice)], _line(parts))

    def choice(self, parts: Parts) -> st.Choice:
        return st.Choice(parts[:-2], parts[-2], parts[-1])

    def expect_number(self, parts: Parts) -> st.ExpectNumber:
        return st.ExpectNumber(parts[1].type.lower(), parts[2], None, parts[3], parts[4], parts[5], _line(parts))

    def expect_q(self, parts: Parts) -> st.ExpectNumber:
        return st.ExpectNumber("q", parts[2], parts[3], parts[4], parts[5], parts[6], _line(parts))

    def expect_best(self, parts: Parts) -> st.ExpectBest:
        return st.ExpectBest(parts[1], parts[2], _line(parts))

    def expect_path(self, parts: Parts) -> st.ExpectPath:
        return st.ExpectPath(parts[1::2], _line(parts))

    def state(self, parts: Parts) -> st.State:
        return st.State(parts[0], parts[1] or (), parts[2])

    def placeless_state(self, parts: Parts) -> st.State:
        return self.state([None, *parts])

    def range(self, parts: Parts) -> st.Range:
        return st.Range(_end_of_range(parts[0]), _end_of_range(parts[1]), _span(*parts))

    def cells(self, parts: Parts) -> st.Cells:
        return st.Cells(parts[1], parts[2], _span(parts[0], parts[3]))

    def extent(self, parts: Parts) -> st.Extent:
        return st.Extent(*parts)

    def name(self, parts: Parts) -> st.Name:
        return _name(parts[0])

    direction = held = name

    def number(self, parts: Parts) -> st.Expression:
        terms, depth = [], 0
        for part in parts:
            if type(part) is Token:
                terms.append(_term(part))
            else:
                terms.append(part)
                depth = max(depth, *(1 + each.depth for each in part.parts))
        # Past the limit it is refused, and nothing may recurse into it meanwhile.
        return _new(st.Expression, (terms if depth <= limits.BRACKETS else [], _span(parts[0], parts[-1]), depth))

    condition = side = size = number

    def case(self, parts: Parts) -> st.Group:
        return st.Group("if", (parts[1], parts[2]), _span(parts[0], parts[-1]), "then")

    def bracketed(self, parts: Parts) -> st.Group:
        return st.Group("", (parts[1],), _span(parts[0], parts[-1]))

    def call(self, parts: Parts) -> st.Group:
        joint = ".." if any(each.type == "_DOTS" for each in parts[3:-1:2]) else ","
        return st.Group(normal(parts[0].value), tuple(parts[2:-1:2]), _span(parts[0], parts[-1]), joint)
