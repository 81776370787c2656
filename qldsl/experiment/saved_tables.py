"""A table of Q or V in a JSON or CSV file."""

import csv
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qldsl.formats.read.answer_csv import read_answer
from qldsl.model.model import Model
from qldsl.report import FORMAT_VERSION
from qldsl.source.files import Files, decode
from qldsl.support.errors import UsageError


def read_table(model: Model, files: Files, path: Path, predicts: bool) -> Mapping[str, Any]:
    """A number for each state's name, or a number for each of its actions."""
    text = decode(files.read(path), str(path)).text
    return _from_json(text, predicts) if text.lstrip().startswith("{") else _from_csv(model, text)


def _from_json(text: str, predicts: bool) -> Mapping[str, Any]:
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid JSON: {error}") from None
    if not isinstance(saved.get("format"), int):
        return saved
    if saved["format"] > FORMAT_VERSION:
        raise UsageError(f"it has format {saved['format']}, which needs a newer qldsl")
    if not isinstance(saved.get(section := "values" if predicts else "q"), dict):
        raise UsageError(f"it holds no `{section}`; save it with `--show {section}`")
    values = saved["values"] if isinstance(saved.get("values"), dict) else {}
    return {state: row for state, row in saved[section].items() if values.get(state, 0) is not None}


def _from_csv(model: Model, text: str) -> Mapping[str, Any]:
    """A table as qldsl writes it may be of any world. Another kind needs this world's shape to be understood."""
    try:
        header, *rows = csv.reader(io.StringIO(text.partition("\n\n")[0]))
    except (csv.Error, ValueError):
        header, rows = [], []
    if header[:1] != ["state"]:
        answer = read_answer(text, model.state_names[: model.n_listed], model.column_names)
        if isinstance(answer, dict):
            raise UsageError("it lists actions, and no values")
        return {state: dict(zip(answer.actions, row)) for state, row in zip(answer.states, answer.rows)}
    if header[1:] == ["best", "tied"]:
        raise UsageError("it lists actions, and no values")
    if short := next((line for line, row in enumerate(rows, 2) if row and len(row) != len(header)), 0):
        raise UsageError(f"line {short} has {len(rows[short - 2])} cells, and the first has {len(header)}")
    actions = [name.removeprefix("'") for name in header[1:]]
    is_v = actions == ["value"] and actions != model.column_names
    return {row[0].removeprefix("'"): row[1] if is_v else dict(zip(actions, row[1:])) for row in rows if row}
