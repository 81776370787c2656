"""Reads `policy` blocks."""

from qldsl.compiler.plan import Choice
from qldsl.compiler.resolve.actions import ActionNames
from qldsl.compiler.resolve.conditions import Declared
from qldsl.syntax import statements as st

RANDOM = "random"


def read_policies(declared: Declared, names: ActionNames) -> dict[str, list[Choice]]:
    program, numbers, places, _ = declared
    policies: dict[str, list[Choice]] = {RANDOM: []}
    for policy in program.all(st.Policy):
        name = policy.name
        if program.is_well_formed(name) and name.text in policies:
            why = "is built in" if name.text == RANDOM else "is declared twice"
            program.problems.error(name.span, f"the policy `{name.text}` {why}", "choose another name")
        program.symbols.declare("policy", name, policy)
        policies[name.text] = [
            Choice(
                list(zip([names.find(form) for form, _ in shares], numbers.shares([chance for _, chance in shares]))),
                places.resolve(where) if where else None,
                declared.needs(when),
            )
            for shares, where, when in policy.choices
        ]
    return policies


def check_policy(declared: Declared, name: st.Name) -> None:
    program = declared.program
    known = [RANDOM, *(policy.name.text for policy in program.all(st.Policy))]
    program.symbols.refer(name, "policy")
    if name.text not in known and not program.may_declare(name.text, "policy"):
        hint = f"declare it with `policy {name.text} {{`, or use `{RANDOM}`"
        program.problems.unknown(name.span, f"there is no policy `{name.text}`", name.text, known, hint)
