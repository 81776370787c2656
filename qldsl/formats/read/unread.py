"""Formats that are not read, but are known by their first bytes, with a way to convert each."""

import re

from qldsl.formats.read.reading import WHAT_IS_READ, Misread

_CONVERT = 'in Python, `networkx.write_graphml(networkx.{}(FILE), "graph.graphml")` gives a file that is read'
_AS_TABLE = "save the table as CSV or xlsx"
_SIGNS = (
    (rb"(?im)^(?:\xef\xbb\xbf)?\*vertices\s+\d", "a Pajek network", _CONVERT.format("read_pajek")),
    (rb"(?m)^graph\s*\[\s*(?:\w+ .*\s+){0,9}node\s*\[", "a GML graph", _CONVERT.format("read_gml")),
    (rb"(?m)^\s*<gexf\b", "a GEXF graph", _CONVERT.format("read_gexf")),
    (
        rb"(?m)^(?:strict +)?(?:di)?graph(?: +[\w\" ]*)?\{",
        "a Graphviz graph",
        _CONVERT.format("nx_agraph.read_dot"),
    ),
    (rb"\A%%MatrixMarket", "a Matrix Market file", "in Python, give `scipy.io.mmread(FILE)` to `qldsl.from_matrix`"),
    (rb"\AMATLAB \d", "a MATLAB data file", "in Python, give `qldsl.from_arrays` what `scipy.io.loadmat` finds in it"),
    (rb"\APAR1[\0-\x1f]", "a Parquet table", "in Python, give `pandas.read_parquet(FILE)` to `qldsl.from_transitions`"),
    (rb"\A\xd0\xcf\x11\xe0", "an old Office file", _AS_TABLE),
    (rb"mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "an OpenDocument spreadsheet", _AS_TABLE),
)


def refuse_known(data: bytes) -> None:
    for sign, name, advice in _SIGNS:
        if re.search(sign, data[:2000]):
            raise Misread(f"this is {name}, which is not read", f"{advice}. Else: {WHAT_IS_READ}")
