"""A compiled world, and what can be done with it."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np

from qldsl.api import options, solving
from qldsl.api.result import Evaluated, Interrupted, Iterated, Learned, Result, Traced, Watched
from qldsl.check.errors import check_finite
from qldsl.check.warnings import check_warnings
from qldsl.compiler.compile import Compiled, Overrides
from qldsl.experiment.run import Progress, Run
from qldsl.learn.course import Course, Phase
from qldsl.methods import BATCH_Q, Learner
from qldsl.model.model import StateName
from qldsl.model.parts import Part, parts_of
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.settings import BUDGETS, RANDOM_POLICY, TOLERANCE, Value
from qldsl.solve import rounds
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import Diagnostic, Problems, Source
from qldsl.source.files import Files
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.extras import require
from qldsl.support.words import counted, did_you_mean, figure, is_plain, listed
from qldsl.syntax.statements import Learn

if TYPE_CHECKING:
    from qldsl.api.marks import Marks
    from qldsl.experiment.answers import Answer
    from qldsl.experiment.routes import Route


class Sparse(NamedTuple):
    """A row for each state-action pair. The rows of an end lead back to it and pay nothing."""

    P: Any
    """A SciPy CSR array of pairs × next states."""
    R: Floats
    state: Ints
    """Each row's index into `world.states`."""
    action: Ints
    """Each row's index into `world.actions`."""


class World:
    """Made by `qldsl.load` and its kin."""

    def __init__(
        self,
        compiled: Compiled,
        optimum: Optimum,
        source: Source,
        overrides: Overrides,
        rebuild: Callable[[Overrides], "World"],
        files: Files | None = None,
    ) -> None:
        self._files = files or Files()
        self.compiled, self._optimum, self.source = compiled, optimum, source
        self.overrides, self.rebuild = overrides, rebuild
        self.model = compiled.model
        self.title, self.discount, self.params = self.model.title, self.model.discount, compiled.params

    def __repr__(self) -> str:
        return f"<World {self.title!r}: {counted(self.model.n_states, 'state')}, discount {figure(self.discount, 15)}>"

    @cached_property
    def optimum(self) -> Optimum:
        """A world that was loaded though it may be endless is refused here if it is."""
        if self.overrides.endless:
            problems = Problems(self.source)
            check_finite(self.compiled, self._optimum, problems)
            problems.raise_errors()
        return self._optimum

    @property
    def states(self) -> list[str]:
        return self.model.state_names

    @property
    def actions(self) -> list[str]:
        """With doors only, these are the rooms."""
        return self.model.column_names

    @property
    def starts(self) -> list[str]:
        return self.model.names(self.model.starts)

    @property
    def ends(self) -> list[str]:
        """The states at which an episode ends."""
        return self.model.names(np.flatnonzero(self.model.ends))

    def parts(self, state: StateName) -> dict[str, Part]:
        """What a state is made of: its place, each item and variable, and under `goal any` its goal."""
        return parts_of(self.model, state)

    @property
    def learners(self) -> list[str]:
        return [learner.name for learner in self.compiled.learners]

    @property
    def policies(self) -> list[str]:
        return list(self.compiled.policies)

    @cached_property
    def R(self) -> Floats:
        """States × actions: the expected reward, and NaN where there is no such action."""
        return self.model.dense(self.model.expected_reward)

    @cached_property
    def allowed(self) -> Mask:
        return self.model.dense(np.ones(self.model.n_pairs, bool), False)

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """One of them needs the exact optimum, so the first look solves the world."""
        problems = Problems(self.source)
        for warning in self.compiled.warnings:
            problems.add(warning)
        check_warnings(self.compiled, self._optimum, problems, self.overrides)
        return problems.diagnostics

    def check(self) -> list[Diagnostic]:
        """The warnings, and an error for each `expect` line that is false."""
        from qldsl.check.expectations import check_claims

        problems = Problems(self.source)
        for warning in self.warnings:
            problems.add(warning)
        check_claims(self.compiled, self.optimum, problems)
        return problems.diagnostics

    def set_tolerance(self, tolerance: float) -> None:
        """Use this tolerance from now on, for exact values and for ties."""
        self._optimum = self._at(tolerance)
        vars(self).pop("optimum", None)

    def _at(self, tolerance: float | None) -> Optimum:
        if tolerance is None or tolerance == self.optimum.tolerance:
            return self.optimum
        if not 0 < (tolerance := options.number("the tolerance", tolerance)) <= 0.01:
            raise UsageError(f"the tolerance must be above 0 and at most 0.01; the default is {TOLERANCE}")
        optimum = Optimum(self.model, tolerance)
        optimum.survey = self.optimum.survey
        return optimum

    def solve(
        self,
        tolerance: float | None = None,
        *,
        method: str | None = None,
        policy: Any = None,
        iterations: float | str | Iterable[float] | None = None,
        seed: int = 0,
    ) -> Result:
        """The exact optimum; or the rounds of a `method`, or of evaluating a `policy`, that `iterations` names.

        Under `goal any`, the seed draws the pair whose path is shown.
        """
        method = solving.solver(method, policy is not None)
        if method is None and iterations is None:
            if policy is not None:
                return self.evaluate(policy)
            optimum = self._at(tolerance)
            header = f"The exact optimum, each value to {figure(optimum.tolerance)} of its own size"
            return Result(self, optimum.table, [header], seed)
        numbers = None if iterations is None else solving.round_numbers(iterations)
        if method == solving.POLICY_ITERATION:
            optimum = self._at(tolerance)
            chances, subject = self._answer(RANDOM_POLICY if policy is None else policy).everywhere(optimum)
            found = rounds.of_policy_iteration(optimum, chances, numbers)
            header = f"Policy iteration from {subject}; each round has its policy's exact values"
        else:
            given, subject = (None, "") if policy is None else self._answer(policy).everywhere(self._optimum)
            if numbers is None:
                found = rounds.of_value_iteration(self._at(tolerance))
            else:
                found = rounds.of_sweeps(self.model, given, numbers)
                found += [rounds.limit_of_sweeps(self._at(tolerance), given)] if math.inf in numbers else []
            header = solving.header_of_sweeps(subject, found[0].number if solving.is_one_round(iterations) else None)
        if not solving.is_one_round(iterations):
            return Watched(self, found, header, seed)
        is_told = method != solving.POLICY_ITERATION and found[0].number < math.inf
        return Iterated(self, found[0], [header if is_told else f"{header}. {found[0].caption}"], seed)

    def learn(
        self,
        method: str | type | None = None,
        *,
        learner: str | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Learned:
        """Run the file's first learner, or the one named, with any `learn` settings in place of its own.

        `method` may be a class of your own. Ctrl-C raises a KeyboardInterrupt whose `result` holds what was learned.
        """
        run = Run(self.course(options.learner(self.compiled.learners, learner, method, settings)))
        try:
            run.finish(progress)
        except KeyboardInterrupt:
            raise Interrupted(self.result_of(run)) from None
        return self.result_of(run)

    def course(self, learner: Learner) -> Course:
        """The learner, with the policy, the table and the changed worlds that it needs."""
        phases, name = [], learner.settings.get("policy", Value("name", text=RANDOM_POLICY)).text
        if name not in self.compiled.policies:
            known = did_you_mean(name, self.policies) or f", only {listed(self.policies)}"
            raise UsageError(f"this world has no policy `{name}`{known}")
        for steps, world in [(0, self), *([] if learner.is_batch else self._changes)]:
            chances = None
            if learner.predicts or learner.own:
                chances = world.compiled.policies[name] * world.model.live
            phases.append(Phase(steps, world.optimum, chances))
        return Course(learner, phases, self._warm_start(learner))

    def varied(self, params: Mapping[str, float], discount: float | None = None) -> "World":
        """This world with other parameters. A default discount would follow the rewards, so it stays as it is."""
        discount = self.overrides.discount if discount is None else discount
        overrides = self.overrides._replace(params={**self.overrides.params, **params}, discount=discount)
        if overrides == self.overrides:
            return self
        if discount is None and not self.compiled.states_discount:
            overrides = overrides._replace(discount=self.discount)
        world = self.rebuild(overrides)
        world.set_tolerance(self.optimum.tolerance)
        return world

    @cached_property
    def _changes(self) -> list[tuple[int, "World"]]:
        """What `after` makes of this world, and after how many steps."""
        spend(prices.READ_CHARACTER * len(self.source.text) * len(self.compiled.changes))
        params: dict[str, float] = {}
        return [(steps, self.varied(params := params | changed)) for steps, changed in self.compiled.changes]

    def _warm_start(self, learner: Learner) -> Floats | None:
        from qldsl.experiment.warm_start import warm_start

        try:
            return warm_start(self.model, learner, self._files)
        except UsageError as error:
            problems, blocks = Problems(self.source), (s for s in self.compiled.statements if isinstance(s, Learn))
            for own, block in zip(self.compiled.learners, blocks):
                if own.settings.get("initial") is learner.settings["initial"]:  # the world's fault, not an option's
                    [span] = (each.value.span for each in block.settings if each.name.text.lower() == "initial")
                    problems.error(span, str(error))
            problems.raise_errors()
            raise

    def result_of(self, run: Run) -> Learned:
        changes = run.engine.stage_number
        if changes or not self.compiled.changes:
            return Learned(self._changes[changes - 1][1] if changes else self, run)
        why = f"{BATCH_Q} takes no single steps" if run.learner.is_batch else "the run ended before then"
        steps = counted(self.compiled.changes[0][0], "step")
        return Learned(self, run, f"This is the world as it begins. It changes after {steps}, but {why}.")

    def trace(
        self,
        routes: "Sequence[Route] | str" = (),
        method: str | None = None,
        *,
        learner: str | None = None,
        **settings: Any,
    ) -> Traced:
        """Every update of a textbook run: along `routes`, or of the budget given here, or of one episode."""
        from qldsl.experiment.tracing import trace

        if isinstance(method, type):
            raise UsageError(f"{method.__name__} does its own arithmetic, which a trace cannot see; `run` it instead")
        has_budget = any(settings.get(name) is not None for name in BUDGETS)
        if routes and has_budget:
            raise UsageError("each route is one episode, so give routes or a budget, not both")
        learners = self.compiled.learners
        if options.learner(learners, learner, method, {"seed": 0}).is_batch:
            if method or learner:
                raise UsageError(f"{BATCH_Q} takes no single steps, so it has no trace; use `--method q-learning`")
            method = "q-learning"
        picked = options.learner(learners, learner, method, settings if has_budget else settings | {"episodes": 1})
        run, updates, discounts = trace(self.course(picked), [routes] if isinstance(routes, str) else routes)
        return Traced(self.result_of(run), updates, discounts)

    def evaluate(self, policy: Any) -> Evaluated:
        """Exact values and a verdict for a named policy, or anyone's actions, chances or Q. Ties are split evenly."""
        return Evaluated(self, self._answer(policy))

    def grade(
        self, submissions: Any, within: float | str | None = None, actions: str | Iterable[str] | None = None
    ) -> "Marks":
        """A mark for each file, or for each answer in a dictionary by name. A number may miss by `within`: 1%.

        `actions` is the order in which the answers number them.
        """
        from qldsl.api.marks import Marks
        from qldsl.experiment.answers import numbering_of

        numbering = numbering_of(self.model, actions) if actions else ()
        return Marks(self.optimum, partial(self._read, may_be_partial=True, numbering=numbering), submissions, within)

    def _answer(self, policy: Any) -> "Answer":
        from qldsl.experiment.answers import named_policy

        if isinstance(policy, str) and policy in self.compiled.policies:
            return named_policy(self.model, policy, self.compiled.policies[policy])
        if isinstance(policy, str) and is_plain(policy) and not os.path.lexists(policy):
            hint = did_you_mean(policy, self.policies) or f"; name a file, or {listed(self.policies, joint='or')}"
            raise UsageError(f"there is no policy or file `{policy}`{hint}")
        is_file = isinstance(policy, str | os.PathLike)
        try:
            if not (answer := self._read(policy)).has_policy:
                raise UsageError("this holds no policy, only values; `grade` marks those")
        except UsageError as error:
            raise UsageError(f"{policy}: {error}" if is_file else str(error)) from None
        return answer._replace(subject=f"the policy in {policy}") if is_file else answer

    def _read(self, given: Any, may_be_partial: bool = False, numbering: tuple[str, ...] = ()) -> "Answer":
        from qldsl.experiment import answer_files, answers

        question = answers.Question(self._optimum, may_be_partial, numbering)
        if isinstance(given, Result):
            return answers.read_table(question, given.world.model, given.table)
        return answer_files.read_any(question, given)

    def to_networkx(self) -> nx.MultiDiGraph:
        """A node for each state, and an edge, keyed by its action, for each place that an action can lead."""
        model, names = self.model, self.states
        graph = nx.MultiDiGraph(name=self.title, discount=self.discount)
        starts = set(model.starts.tolist())
        for state, (name, goal, end) in enumerate(zip(names, model.goals.tolist(), model.ends.tolist())):
            graph.add_node(name, start=state in starts, goal=goal, end=end)
            if state in starts and model.start_chances is not None:
                graph.nodes[name]["start_chance"] = float(model.start_distribution[state])
        actions = model.pair_names()
        for pair, landing, chance, reward in zip(*(column.tolist() for column in model.merged())):
            action = actions[pair]
            graph.add_edge(
                names[model.pair_state[pair]], names[landing], action, action=action, chance=chance, reward=reward
            )
        return graph

    def to_gymnasium(self, **keywords: Any) -> Any:
        """The world as a Gymnasium environment."""
        require("gymnasium", "gym", "`to_gymnasium`")
        from qldsl.environment.single import WorldEnv

        return WorldEnv(self, **keywords)

    def export(self, format: str) -> str | bytes:
        """The model for other tools, as `qldsl export` writes it."""
        from qldsl.formats.write.export import export

        return export(self.model, format)

    def to_sparse(self) -> Sparse:
        from scipy.sparse import csr_array

        model = self.model
        landing = np.where(model.for_outcomes(model.live), model.next_state, model.for_outcomes(model.pair_state))
        matrix = csr_array(
            (model.chance, landing, model.first_outcome), shape=(model.n_pairs, model.n_states), copy=True
        )
        matrix.sum_duplicates()
        return Sparse(
            matrix, np.where(model.live, model.expected_reward, 0.0), model.pair_state.copy(), model.pair_column
        )
