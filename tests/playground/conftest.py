import math

import pytest


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """As in a browser. It also spares compiling a logged loop for each method."""
    monkeypatch.setattr("qldsl.support.tiers.PATIENCE", math.inf)
