"""NumPy arrays, in the state-action form that MDP toolboxes take. Nothing in the file is pickled."""

import io

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import offsets


def write(model: Model) -> bytes:
    pair, landing, chance, _ = model.merged()
    # An end leads back to itself and pays nothing, so each of its pairs keeps one outcome.
    live = model.live[pair]
    kept = live | np.diff(pair, prepend=-1).astype(bool)
    out = io.BytesIO()
    np.savez_compressed(
        out,
        # These five are how `scipy.sparse.load_npz` finds a matrix, here of pairs × next states.
        format=np.array(b"csr"),
        shape=np.array([model.n_pairs, model.n_states]),
        data=np.where(live, chance, 1.0)[kept],
        indices=np.where(live, landing, model.pair_state[pair])[kept].astype(np.int32),
        indptr=offsets(np.bincount(pair[kept])),
        R=np.where(model.live, model.expected_reward, 0.0),
        state=model.pair_state,
        action=model.pair_column,
        states=np.array(model.state_names),
        actions=np.array(model.column_names),
        starts=model.starts,
        start_chances=model.start_distribution[model.starts],
        goals=model.goals,
        ends=model.ends,
        discount=np.array(model.discount),
    )
    return out.getvalue()
