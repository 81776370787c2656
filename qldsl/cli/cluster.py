"""A Dask cluster as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from qldsl.support.errors import UsageError
from qldsl.support.extras import require

_TIMEOUT = 5


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "dask", "`--scheduler`")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise UsageError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`, and give its address, "
            "such as tcp://127.0.0.1:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _TIMEOUT)
        except TimeoutError:
            raise UsageError(
                f"the scheduler at {address} has no workers; start some with `dask worker {address}`"
            ) from None
        yield client.get_executor(pure=False)
