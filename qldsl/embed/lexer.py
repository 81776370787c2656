"""Syntax colours for Pygments, which finds this by its entry point."""

import re
from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, default, include, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from qldsl.methods import METHODS, SETTINGS
from qldsl.syntax.vocabulary import FUNCTIONS, KEYWORDS, SPELLINGS, STATEMENTS

INNER_WORDS = (*KEYWORDS, "reward")
"""The keywords that begin no statement, or do not only begin one."""

_END = r"(?![\w\u0300-\u036f-])"
_SPACE = r"[^\S\n]"


class WorldLexer(RegexLexer):
    """No word is reserved, so a statement's keyword counts only where a line begins: `goal start` names a room."""

    name = "qldsl world"
    aliases = ["world", "qldsl"]  # noqa: RUF012
    filenames = ["*.world"]  # noqa: RUF012
    flags = re.IGNORECASE | re.MULTILINE

    tokens: ClassVar = {
        "root": [
            (r"\s+", Whitespace),
            (
                rf"(map)({_SPACE}*)(\{{)({_SPACE}*)(#.*)?(\n)",
                bygroups(Keyword, Whitespace, Punctuation, Whitespace, Comment.Single, Whitespace),
                "map",
            ),
            (words([*STATEMENTS, *SPELLINGS], suffix=_END), Keyword, "line"),
            (words(list(SETTINGS), suffix=_END), Name.Attribute, "line"),
            default("line"),
        ],
        "map": [
            (rf"({_SPACE}*)(\}})(?={_SPACE}*(?:#.*)?$)", bygroups(Whitespace, Punctuation), "#pop"),
            (r".+\n?|\n", String.Other),
        ],
        "line": [
            (r"\n", Whitespace, "#pop"),
            (",", Punctuation, "break"),
            (rf"or{_END}", Keyword.Pseudo, "break"),
            include("blank"),
            (r'"(?:\\.|[^"\\\n])*"?|[“”„](?:\\.|[^"“”\\\n])*["“”]?', String.Double),
            (words(list(FUNCTIONS), suffix=r"(?=\()"), Name.Builtin),
            (words(INNER_WORDS, suffix=_END), Keyword.Pseudo),
            (words(METHODS, suffix=_END), Name.Builtin),
            (r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:e[-+−]?[0-9]+)?(?:(?!\w)|(?=x[0-9]))", Number),
            (r"(?<=[0-9])x(?=[0-9])", Keyword.Pseudo),
            (r"<?[-−–]>|\.\.|[-−–+*/×%=^<>!≠≤≥→⟶➔↔⟷]", Operator),
            (r"[(){}]", Punctuation),
            (r"\w+(?:-\w+)*|.", Name),
        ],
        "break": [(r"\n", Whitespace), include("blank"), default("#pop")],
        "blank": [(rf"{_SPACE}+", Whitespace), (r"#.*", Comment.Single)],
    }
