"""One method for each rule of the grammar. Lark calls them as it parses, so no tree is built."""

import re
from typing import Any

from lark import Transformer

from qldsl.source.diagnostics import LINE_END, Span
from qldsl.support import limits
from qldsl.support.words import normal
from qldsl.syntax import statements as st

Parts = list[Any]


def _line(parts: Parts) -> Span:
    return parts[0].start_pos, LINE_END


def _name(token: Any) -> st.Name:
    span = token.start_pos, token.end_pos
    if token.type == "STRING":
        return st.Name(normal(re.sub(r'\\(["\\])', r"\1", token.value[1:-1])), span)
    return st.Name(normal(token.value), span, True)


def _combine(left: st.Number, operator: str, right: st.Number) -> st.Number:
    terms = left.terms  # extended in place, so that a long sum takes linear time
    terms += right.terms
    terms.append(operator)
    return st.Number(terms, (left.span[0], right.span[1]), max(left.depth, right.depth))


class Builder(Transformer):
    def start(self, parts: Parts) -> list[st.Statement]:
        return parts

    def broken(self, parts: Parts) -> st.Broken:
        return parts[0].value

    def title(self, parts: Parts) -> st.Title:
        return st.Title(parts[1], _line(parts))

    def param(self, parts: Parts) -> st.Param:
        return st.Param(_name(parts[1]), parts[2], _line(parts))

    def rooms(self, parts: Parts) -> st.Rooms:
        return st.Rooms(parts[1], _line(parts))

    def grid(self, parts: Parts) -> st.Grid:
        return st.Grid(parts[1], parts[2], _line(parts))

    def map(self, parts: Parts) -> st.Map:
        opening, *rows, _closing = parts[1].value.split("\n")
        return st.Map(rows, parts[1].start_pos + len(opening) + 1, _line(parts))

    def map_file(self, parts: Parts) -> st.MapFile:
        path = parts[1].value[1:-1].replace("\\\\", "\\").replace('\\"', '"')  # not NFC: files are not names
        return st.MapFile(_name(parts[1])._replace(text=path), _line(parts))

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
        return st.Slip(parts[1], parts[2].type.lower() if parts[2] else "sideways", parts[3], _line(parts))

    def wind(self, parts: Parts) -> st.Wind:
        return st.Wind(parts[1], parts[2:-1], parts[-1], _line(parts))

    def portal(self, parts: Parts) -> st.Portal:
        return st.Portal(parts[1], parts[3], parts[2].type == "BOTH_WAYS", _line(parts))

    def action(self, parts: Parts) -> st.Action:
        return st.Action(parts[1], parts[2], parts[5:], parts[3], _line(parts))

    def outcome(self, parts: Parts) -> st.Outcome:
        return st.Outcome(None if isinstance(parts[0], str) else parts[0], parts[1])

    def item(self, parts: Parts) -> st.Item:
        return st.Item(parts[1], parts[2], parts[3], _line(parts))

    def variable(self, parts: Parts) -> st.Variable:
        return st.Variable(parts[1], parts[2], _line(parts))

    def lock(self, parts: Parts) -> st.Lock:
        return st.Lock(parts[1], parts[3], _line(parts))

    def start_at(self, parts: Parts) -> st.Start:
        return st.Start(parts[1], _line(parts))

    def start_values(self, parts: Parts) -> st.StartValues:
        return st.StartValues(parts[1], parts[2], _line(parts))

    def goal(self, parts: Parts) -> st.Goal:
        return st.Goal(parts[1], parts[2], False, _line(parts))

    def goal_any(self, parts: Parts) -> st.Goal:
        return st.Goal(parts[1], parts[2], True, _line(parts))

    def trap(self, parts: Parts) -> st.Trap:
        return st.Trap(parts[1], parts[2], _line(parts))

    def reward_per(self, parts: Parts) -> st.RewardPer:
        return st.RewardPer(parts[1], parts[2].type.lower(), _line(parts))

    def reward_entering(self, parts: Parts) -> st.RewardEntering:
        return st.RewardEntering(parts[1], parts[2], _line(parts))

    def reward_bumping(self, parts: Parts) -> st.RewardBumping:
        return st.RewardBumping(parts[1], _line(parts))

    def discount(self, parts: Parts) -> st.Discount:
        return st.Discount(parts[1], _line(parts))

    def clauses(self, parts: Parts) -> st.Clauses:
        return tuple(parts)

    def clause(self, parts: Parts) -> st.Clause:
        keyword, span = parts[0].type.lower(), (parts[0].start_pos, parts[0].end_pos)
        if keyword in ("reward", "chance"):
            return st.Clause(keyword, parts[1], (), span)
        return st.Clause(keyword, None, parts[1] if parts[1:] else (), span)

    def conditions(self, parts: Parts) -> tuple[st.Condition, ...]:
        return tuple(parts)

    def condition(self, parts: Parts) -> st.Condition:
        return st.Condition(*parts)

    def learn(self, parts: Parts) -> st.Learn:
        settings = [part for part in parts[3:] if isinstance(part, st.Setting)]
        return st.Learn(parts[1], parts[2], settings, _line(parts))

    def setting(self, parts: Parts) -> st.Setting:
        return st.Setting(_name(parts[0]), parts[1])

    def amount(self, parts: Parts) -> st.SettingValue:
        first, _arrow, last = parts
        if last is None:
            return st.SettingValue("number", (first,), first.span)
        return st.SettingValue("schedule", (first, last), (first.span[0], last.span[1]))

    def softmax(self, parts: Parts) -> st.SettingValue:
        amount = self.amount(parts[1:])
        return st.SettingValue("softmax", amount.numbers, (parts[0].start_pos, amount.span[1]))

    def random(self, parts: Parts) -> st.SettingValue:
        return st.SettingValue("random", (parts[1], parts[2]), (parts[0].start_pos, parts[2].span[1]))

    def word(self, parts: Parts) -> st.SettingValue:
        return st.SettingValue(parts[0].type.lower(), (), (parts[0].start_pos, parts[0].end_pos))

    def expect_number(self, parts: Parts) -> st.ExpectNumber:
        return st.ExpectNumber(parts[1].type.lower(), parts[2], parts[3], parts[4], parts[5], _line(parts))

    def expect_best(self, parts: Parts) -> st.ExpectBest:
        return st.ExpectBest(parts[1], parts[2], parts[3], _line(parts))

    def expect_path(self, parts: Parts) -> st.ExpectPath:
        return st.ExpectPath(parts[1::2], _line(parts))

    def places(self, parts: Parts) -> st.Places:
        return parts

    labels = places

    def range(self, parts: Parts) -> st.Range:
        return st.Range(_name(parts[0]), _name(parts[1]), (parts[0].start_pos, parts[1].end_pos))

    def cells(self, parts: Parts) -> st.Cells:
        return st.Cells(parts[1], parts[2], (parts[0].start_pos, parts[3].end_pos))

    def extent(self, parts: Parts) -> st.Extent:
        return st.Extent(*parts)

    def name(self, parts: Parts) -> st.Name:
        return _name(parts[0])

    def operation(self, parts: Parts) -> st.Number:
        return _combine(parts[0], "-" if parts[1].type == "MINUS" else parts[1].value, parts[2])

    def product(self, parts: Parts) -> st.Number:
        return _combine(parts[0], "*", parts[1])

    def signed(self, parts: Parts) -> st.Number:
        sign, number = parts
        if sign.type == "MINUS":
            number.terms.append("negate")
        return st.Number(number.terms, (sign.start_pos, number.span[1]), number.depth, number.decimals)

    def percent(self, parts: Parts) -> st.Number:
        number, sign = parts
        return st.Number([*number.terms, "%"], (number.span[0], sign.end_pos), number.depth)

    def literal(self, parts: Parts) -> st.Number:
        token = parts[0]
        fraction = token.value.partition(".")[2]
        decimals = len(fraction) if fraction.isdigit() else 0
        return st.Number([float(token.value.replace("−", "-"))], (token.start_pos, token.end_pos), 0, decimals)

    def parameter(self, parts: Parts) -> st.Number:
        name = _name(parts[0])
        return st.Number([name], name.span)

    def bracketed(self, parts: Parts) -> st.Number:
        left, number, right = parts
        # Past the limit the number is refused, and copying its terms at each level would be quadratic.
        terms = number.terms if number.depth < limits.BRACKETS else []
        return st.Number(terms, (left.start_pos, right.end_pos), number.depth + 1)
