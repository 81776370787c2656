"""Runs the compiler's stages in order."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qldsl.compiler.lower.policies import Policies
from qldsl.compiler.lower.product import lower
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.claims import Claim
from qldsl.compiler.resolve.learners import Change
from qldsl.compiler.resolve.policies import RANDOM
from qldsl.compiler.resolve.resolver import Overrides, resolve
from qldsl.compiler.resolve.symbols import Symbols
from qldsl.compiler.terms import terms_of
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.source.diagnostics import Diagnostic, Problems, WorldError
from qldsl.syntax import statements as st

__all__ = ["Compiled", "Overrides", "compile_world", "of_model"]


class Compiled(NamedTuple):
    model: Model
    policies: Mapping[str, Floats]
    """Each pair's chance."""
    plan: FloorPlan | None = None
    """None if the Model came from arrays."""
    learners: Sequence[Learner] = ()
    changes: Sequence[Change] = ()
    claims: Sequence[Claim] = ()
    params: Mapping[str, float] = {}
    statements: Sequence[st.Statement] = ()
    warnings: Sequence[Diagnostic] = ()

    @property
    def states_discount(self) -> bool:
        return any(isinstance(statement, st.Discount) for statement in self.statements)


def compile_world(statements: Sequence[st.Statement], problems: Problems, title: str, overrides: Overrides) -> Compiled:
    """Raises WorldError if there can be no model. Mistakes in `learn` and `expect` alone stay in `problems`."""
    declared, plan, choices, learners, changes, claims, is_whole = resolve(
        statements, problems, title, overrides, Symbols(is_wanted=False)
    )
    if not is_whole:
        for diagnostic in (diagnostic for claim in claims for diagnostic in claim.missing):
            problems.add(diagnostic)
        raise WorldError(problems.diagnostics)
    model, members = lower(plan, problems)
    policies = Policies(model, members, choices, problems)
    params = {name: value for name, value in declared.numbers.params.items() if value is not None}
    model.terms = terms_of(plan, statements, params, overrides)
    warnings = [each for each in problems.diagnostics if each.severity == "warning"]
    return Compiled(model, policies, plan, learners, changes, claims, params, statements, warnings)


def of_model(model: Model, problems: Problems) -> Compiled:
    return Compiled(model, Policies(model, None, {RANDOM: []}, problems))
