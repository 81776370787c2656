"""Small random worlds that mix every feature, as plain data and as text."""

from tests.generator.text import to_files, to_statements, to_text
from tests.generator.worlds import COMPASS, generate

__all__ = ["COMPASS", "generate", "to_files", "to_statements", "to_text"]
