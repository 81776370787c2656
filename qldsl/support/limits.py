"""The sizes past which input is refused, before anything large is allocated."""

TEXT_BYTES = 64_000_000
STATES = 20_000_000
OUTCOMES = 100_000_000
DOORS = 5_000_000
BRACKETS = 100
WIND = 1_000
REWARD = 1e12
DENSE_ENTRIES = 50_000_000
DOT_STATES = 2_500
ERRORS = 100
ROUNDS = 100
"""Of a solver, shown at once."""
LISTED_NAMES = 1_000_000
GUSTS = 100_000
DRAWN = 5_000_000
"""The ways in which one action's draws may fall at any one line."""
INCLUDES = 32
"""Files within files."""
