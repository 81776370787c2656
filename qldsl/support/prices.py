"""What work costs, for `budget.spend`. The unit is a turn of a simple compiled loop: a few nanoseconds.

Each price is the time that one such thing takes, rounded up, so that a budget bounds the wait.
"""

# Compiling
ARRAY_PASS = 1
"""For each element of one NumPy operation."""
NAMED_PLACE = 10
STATE = 10
OUTCOME = 50
CELL = 100
GUST = 100
ROOM = 300
EDGE = 500
LISTED_NAME = 3_000
OUTCOME_TABLE = 200_000
OPERATION = 1_000
"""For each term of an expression, however few states it is worked out for."""

# Solving and learning
UPDATE = 12
DRAWN_OUTCOME = 20
DENSE_PRODUCTS_A_TURN = 25
ELIMINATED_EDGE = 200
SPARSE_ENTRY = 1_000
RUN = 200_000
"""For each run of a comparison, however short."""
SMALL_SOLVE = 20_000
"""What NumPy's calls cost, however small the world."""

# Showing
PIXEL = 30
TABLE_ENTRY = 500
DOT_EDGE = 10_000
DRAWN_CELL = 50_000
CHART_POINT = 2_000
LAYOUT = 1_000_000
LAID_OUT_PAIR = 12_000
"""Graphviz compares each pair of nodes, or in ranks, of edges."""
LAID_OUT_EDGE = 50_000
READ_CHARACTER = 5_000
"""To parse it and highlight it."""
WRITTEN_CHARACTER = 30
SHOWN_STATE = 1_000
SHOWN_ENTRY = 4_000

# Other formats
MAP_CHARACTER = 20
SPLIT_CHARACTER = 100
ARRAY_ENTRY = 100
"""A number of a table or of a decision process, read or written."""
EXPORTED_OUTCOME = 1_000
READ_PLACE = 3_000
"""A door or a run of cells, as part of a statement."""
READ_STATEMENT = 5_000
