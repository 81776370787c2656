"""The habits that people bring from other notations, each with the rewrite that mends it."""

_IN_FULL = "a new value is written in full"

SHORTHANDS = [
    (r"([\w-]+?)\s*([-+*/])=\s*([\w.]+)(?=\s*(?:,|$|\}|or\b|reward\b|chance\b))", r"\1 = \1 \2 \3", _IN_FULL),
    (
        r"([\w-]+?)\s*([-+*/])=\s*(.+?)(?=\s*(?:,(?![^(]*\))|$|\}|\s(?:or|reward|chance)\b))",
        r"\1 = \1 \2 (\3)",
        _IN_FULL,
    ),
    (r"(\w+)([-+])\2(?=\s*(?:,|$|\}|or\b|reward\b|chance\b))", r"\1 = \1 \2 1", _IN_FULL),
]

# (pattern, replacement, message). The first that covers the place where parsing stopped is used.
HABITS = [
    *SHORTHANDS,
    (r"\s*&&\s*", " and ", "conditions are joined by `and`"),
    (r"\s*\|\|?\s*", " or ", "alternatives are joined by `or`"),
    (r"!(?!=)\s*", "not ", "a condition is denied by `not`"),
    (r"\b(?:elif|elseif|elsif)\b", "else if", "a further case is `else if`"),
    (r"\*\*", "^", "a power is written with `^`"),
    (r"(?<=[\w)])\s*%\s*(?=[\w(])(?!per\b|or\b|in\b)", " mod ", "`%` is a percentage, and a remainder is `mod`"),
    (r"(?:(?<=reward )|(?<== ))(?!if\b)([^=,]+?) if (.+?) else ", r"if \2 then \1 else ", "the condition comes first"),
    (r"(?<=\bin )(\w+)\s*(?:[-–:]|\sto\s)\s*(\w+)\s*([,)])", r"\1..\2\3", "a range has two dots"),
    (r"^(var\s+[\w-]+)\s*(?:\sin\s|:|\s)\s*(\d+)\s*(?:[-–]|\sto\s)\s*(\w+)$", r"\1 = \2..\3", "a range has two dots"),
    (r"^(var\s+[\w-]+)\s*=\s*(-?\d+)\s*(?:–|:|\sto\s)\s*(\w+)$", r"\1 = \2..\3", "a range has two dots"),
    (r"^(var\s+[\w-]+)\s*(?:\sin\s|:|\s)\s*(?=[-\w])", r"\1 = ", "a variable's values follow `=`"),
    (r"(?<=[\s=-])(\d+),(\d+)(?![^(]*\))", r"\1.\2", "decimals are written with a point, not a comma"),
    (r"^(doors?|portal)\s+(.+?)\s*(?:<-+|←)(?![->])\s*(\([^)]*\)|\S+)", r"\1 \3 -> \2", "arrows point to the right"),
    (
        r"^(doors?|portal)(\s.+?)\s*(?:<-{2,}>|<=>|<>|--(?!>)|—|\s[-–]\s)\s*",
        r"\1\2 <-> ",
        "`<->` joins places both ways, and `->` one way",
    ),
    (
        r"^(doors?|portal)(\s.+?)\s*(?:-{2,}>|=>|(?<![-−–])>|\sto\s)\s*",
        r"\1\2 -> ",
        "`->` leads one way, and `<->` both ways",
    ),
    (r"^(doors?)\s+(\w+)[-–](\w+)$", r"\1 \2 <-> \3", "a door needs an arrow"),
    (r"^(reward\s.+?)\s(?:at|in|on|for)\s", r"\1 entering ", "a place pays for `entering` it"),
    (r"^(doors?\s+[\w-]+)\s+(?:and\s+)?([\w-]+)$", r"\1 <-> \2", "a door needs an arrow"),
    (r"(?<=[\w\")])\s+(?:and|&&?)\s+", ", ", "a list is separated by commas"),
    (r"^(\w+)\s*[=:]\s*", r"\1 ", "no sign comes between a keyword and its value"),
    (r"\s*;$", "", "a statement ends with its line, without `;`"),
    (r"'([^']*)'|‘([^’]*)’", r'"\1\2"', "names are quoted with double quotes"),
    (r"\s*//\s*", "  # ", "a comment starts with `#`"),
    (r"(?<=\d)(?:\.{3}|…)(?=\d)", "..", "a range has two dots"),
    (r"^(grid\s+\w+)\s*(?:[,*]|\sby\s|\s)\s*(\w+)$", r"\1 x \2", "a grid is its width, `x` and its height"),
    (r"^(param\s+\w+)\s+(?=[-\d.])", r"\1 = ", "a parameter's value follows `=`"),
    (r"^(reward\s+\S+)$", r"\1 per step", "a reward must say what it is for"),
    (r"\[([^\]]*,[^\]]*)\]", r"(\1)", "a cell is written in round brackets"),
]
