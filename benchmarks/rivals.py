"""The peers, each at its best settings. They come with the extra `bench`."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import qldsl
from benchmarks.processes import Process


def mdplib_learner(world: qldsl.World) -> Callable[[int, int], Any]:
    """A function of steps and seed. mdplib has no episodes, so each ending leads back to the start."""
    import mdp

    model = world.model
    pair, landing, chance, reward = model.merged()
    state, start = model.pair_state[pair], int(model.starts[0])
    rows = state, pair - model.first_pair[state], np.where(model.ends[landing], start, landing), chance, reward
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        np.savetxt(path, np.column_stack(rows), "%d,%d,%d,%.17g,%.17g", header="state,action,next,chance,reward")
        peer = mdp.MDP(list(range(model.n_states)), list(range(len(world.actions))), None, None, False, str(path))
    return lambda steps, seed: peer.QLearning(world.discount, 0.1, 0.1, start, None, steps, False, seed)


def storm_solver(world: qldsl.World) -> Callable[[], np.ndarray]:
    """A function that builds Storm's model from finished arrays and solves it, to 1e-6.

    The goal is numbered last, and rewards are shaped so that Storm starts from the lower bound.
    """
    import stormpy
    from stormpy import datastructures, models

    sparse, ends, discount = world.to_sparse(), world.model.ends, world.discount
    bound = np.where(ends, 0.0, -1 / (1 - discount))
    order = np.argsort(ends, kind="stable")
    number = np.argsort(order)
    pairs = np.argsort(number[sparse.state], kind="stable")
    shaped = (sparse.R + discount * (sparse.P @ bound) - bound[sparse.state])[pairs]
    matrix = sparse.P[pairs][:, order]
    matrix.sort_indices()
    entries = matrix.tocoo()
    groups = np.flatnonzero(np.diff(sparse.state[pairs], prepend=-1))

    def solve() -> np.ndarray:
        builder = datastructures.SparseMatrixBuilder[float](*matrix.shape, matrix.nnz, True, True, len(ends))
        builder.add_next_values(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups.tolist())
        labels = models.StateLabeling(len(ends))
        labels.add_label("init")
        labels.add_label_to_state("init", int(number[world.model.starts[0]]))
        rewards = {"": models.SparseRewardModel[float](optional_state_action_reward_vector=shaped.tolist())}
        model = models.SparseMdp[float](models.SparseModelComponents[float](builder.build(), labels, rewards))
        environment = stormpy.Environment()
        solver = environment.solver().min_max()
        solver.precision, solver.relative_termination_criterion = stormpy.Rational("1/1000000"), False
        query = stormpy.parse_property(f"Rmax=? [ Cdiscount={discount} ]")
        result = stormpy.model_checking(model, query, environment=environment)
        return np.array(result.get_finite_value_vector())[number] + bound

    return solve


def quantecon_solver(process: Process, method: str) -> Callable[[], np.ndarray]:
    """A function that solves the loaded process to 1e-6."""
    from quantecon.markov import DiscreteDP

    peer = DiscreteDP(process.R, process.P, process.discount, process.state, process.action)
    return lambda: peer.solve(method, epsilon=1e-6).v
