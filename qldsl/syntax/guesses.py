"""What someone may have meant by a line of expressions. A guess is offered only if the line then parses."""

_ATOM = r"(?:[\w.]*\((?:[^()]|\([^()]*\))*\)|\w+(?:\.\d+)?)"
_SUM = rf"-?{_ATOM}(?:\s*[-+*/^]\s*-?{_ATOM})*"
_TEST = rf"{_SUM}\s*(?:[<>=!]=|[<>=≠≤≥])\s*{_SUM}"
_CONDITION = rf"{_TEST}(?:\s+(?:and|or)\s+{_TEST})*"
_SETS = r"\b(sets\s+(?:.*,\s*)?[\w-]+)"
_RANGE = "a range has two dots, and includes both ends"
_FAMILY = "a family names its index and that index's range"
_CASES = "a choice of values is `if CONDITION then A else B`"
_WHEN = "an end that holds in some states is written with `when`"

# (pattern, replacement, message). Every match in the line is replaced.
GUESSES = [
    # Assignments
    (rf"{_SETS}\s*(?::=|==|<-|←|\sto\s)\s*", r"\1 = ", "a variable's new value follows `=`"),
    (r"^let\s+(\w+)\s*(?::=|<-|~|\s(?![\s=]))\s*", r"let \1 = ", "a name's value follows `=`"),
    (r"^(?:var|const|int|param)(?=\s+\w+\s*=)", "let", "in a block, a value is named by `let`"),
    (r"^(?:return|reward\s*\+=)\s*", "reward ", "a block pays with `reward`, and several such lines add up"),
    (rf"^reward\s*-=\s*({_ATOM})$", r"reward -\1", "several `reward` lines add up"),
    (r"^reward\s*-=\s*(.+)", r"reward -(\1)", "several `reward` lines add up"),
    (
        r"(->|→)\s*(?:here\s+|sets\s+)?(?=[\w-]+\s*=)",
        r"\1 here sets ",
        "an outcome is a place, and then what it `sets`",
    ),
    (r"(->|→)\s*(?=(?:reward|chance)\s)", r"\1 here ", "an outcome begins with a place, or `here`"),
    (r"^(action\s[^{]*?)\s+(?=(?:sets|reward)\s)", r"\1 -> here ", "an action needs `->` and a place, or `here`"),
    (r"^(?:each|every)\s+(?:step|turn|move):?\s+(?:sets?\s+)?", "each step sets ", "this is written `each step sets`"),
    (rf"^each step:?\s+reward\s+({_SUM})$", r"reward \1 per step", "`each step` only sets variables"),
    # Conditions
    (r"\s*(?:<>|!==|\sis\s+not\s)\s*", " != ", "values that differ are `!=`"),
    (r"\s*(?:===|\sis\s)\s*", " = ", "values that are equal are `=`"),
    (r"=([<>])", r"\1=", "the comparisons are `<=` and `>=`"),
    (
        r"\b(needs|when|and|if)\s+(\w+)\s*(?:\sin\s|=)\s*(-?\w+)\.\.(-?\w+)",
        r"\1 \2 >= \3 and \2 <= \4",
        "a condition compares with each end of a range",
    ),
    (r"^((?:action|doors?|lock)\s.+?)\s(?:when|if|requires)\s", r"\1 needs ", "here a condition follows `needs`"),
    (
        r"^((?:goal|trap)s?\s+(?:[\w-]+|\([^()]*\)))\s+(?:when|if)\s",
        r"\1 needs ",
        "after a place, a condition follows `needs`",
    ),
    (rf"^(goal|trap)s?\s+(?:(?:if|at|needs|where)\s+)?(?={_TEST})", r"\1 when ", _WHEN),
    (rf"^((?!reward\b|sets\b|let\b).+?)\sif\s(?={_CONDITION}$)", r"\1 when ", "here a condition follows `when`"),
    (rf"^({_CONDITION})\s*(?::|->)\s*(.+)", r"\2 when \1", "a policy's line begins with its actions"),
    # Choices
    (rf"\b((?:el)?if\s+{_CONDITION})\s*(?::\s*|\s(?=[\w(]))(?!then\b)(?=.*\belse\b)", r"\1 then ", _CASES),
    (rf"({_CONDITION}|\({_CONDITION}\))\s*\?\s*({_SUM})\s*:\s*", r"if \1 then \2 else ", _CASES),
    (rf"^if\s+({_CONDITION})\s*(?::|\sthen)\s*reward\s+({_SUM})$", r"reward if \1 then \2 else 0", _CASES),
    (
        rf"^if\s+({_CONDITION})\s*(?::|\sthen)\s*sets\s+(\w+)\s*=\s*({_SUM})$",
        r"sets \2 = if \1 then \3 else \2",
        _CASES,
    ),
    (rf"^reward\s+({_SUM})\s+(?:when|if)\s+({_CONDITION})$", r"reward if \2 then \1 else 0", _CASES),
    (rf"^reward\s+({_SUM})\s+(?:when|if)\s+({_CONDITION})$", r"reward if \2 then \1 else 0 per step", _CASES),
    (rf"(\bsets\s+(\w+)\s*=\s*if\s+{_CONDITION}\s+then\s+{_SUM})$", r"\1 else \2", "every `if` has an `else`"),
    (
        rf"(\bthen\s+{_SUM})(?=$|\s+(?:per|entering|leaving|taking|bumping|sets)\b)",
        r"\1 else 0",
        "every `if` has an `else`",
    ),
    # Arithmetic
    (
        rf"((?:=|\breward|[-+(])\s*)((?!\d){_ATOM})\s*//\s*(\d+)\b",
        r"\1floor(\2 / \3)",
        "`floor` rounds a quotient down",
    ),
    (r"\|\s*([^|]+?)\s*\|(?!\|)", r"abs(\1)", "a number without its sign is `abs(…)`"),
    (r"\b(?:math|np|numpy|random)\.(?:random\.)?(?=\w+\()", "", "functions belong to no module"),
    (r"(?<![\w.])(\d+(?:\.\d+)?)(?=\(|[a-z]\w*\b)(?!e\d)", r"\1 * ", "a product is written with `*`"),
    (r"\b(reward|chance|then|else|mod|discount)(?=-[\w.])", r"\1 ", "a space comes between a keyword and a minus"),
    (r"(?<=\w)-(?=if\s)", " - ", "a hyphen joins words into a name, so this minus needs spaces"),
    # Ranges and families
    (r"\brange\((\w+)\)", r"0..\1 - 1", _RANGE),
    (r"\brange\((-?\w+),\s*([^(),]+)\)", r"\1..\2 - 1", _RANGE),
    (rf"(\bin\s+-?\w+)\s*(?:[-–:]|\sto\s)\s*(?={_SUM}\s*[,)])", r"\1..", "a range has two dots"),
    (r"^(var\s+[\w-]+)\s*(?:=|\sin\s)\s*[\[{](-?\w+)(?:\.\.|,\s*(?=\d+\]))(-?\w+)[\]}]$", r"\1 = \2..\3", _RANGE),
    (r"^(var\s+[\w-]+)\s*(?:=|\sin\s)\s*[\[{](.*)[\]}]$", r"\1 = \2", "a variable's values need no brackets"),
    (r"(?<=[(,])(\s*\w+)\s*(?:[=:]|\sfrom\s)\s*(?=[^()]*\.\.)", r"\1 in ", _FAMILY),
    (r"^(action\s+[\w-]+)\((?=[^(),]*\.\.)", r"\1(k in ", _FAMILY),
    (rf"^(action\s+[\w-]+)(?:\s+for\s+|\s*\[|\s+)(\w+\s+in\s+{_SUM}\.\.{_SUM})\]?", r"\1(\2)", _FAMILY),
    # Other statements
    (r'^include\s+([^"\s]+?)(?:\.world)?$', r'include "\1.world"', "a file's name goes in quotes"),
    (r"^(horizon\s.+?)\s+steps$", r"\1", "a horizon is only a number"),
    (r"^(reward\s.+?)\s(?:exiting|from)\s", r"\1 leaving ", "a step from a place pays for `leaving` it"),
    (r"(?:(?<=^slip )|(?<=, ))(left|right|back|stuck)\s+([\w.%/]+)", r"\2 \1", "each chance comes before its way"),
    (r"\b(left|right|back|stuck)\s+(?=[\d.])", r"\1, ", "a list is separated by commas"),
    (r"((?:^start|\sor)\s+(?:[\w-]+|\([^()]*\)))\s+(?=\d*[./%])", r"\1 chance ", "a weight follows `chance`"),
    (r"^(start\s+[\w-]+)\s+(?:(?:at|in)\s+)?(?=-?\d)", r"\1 = ", "a variable's starting values follow `=`"),
    (r"(\bchance\s+[\w.%/]+),\s+", r"\1 or ", "alternatives are joined by `or`"),
    (r"^(?!start\b|action\b)(\S+)\s+chance\s", r"\1 ", "in a policy, a chance follows its action"),
    (
        r"^(expect\s+\w+)\s+(?:at|from|when|where|in)\s+(?=[\w-]+\s*=.*=)",
        r"\1 with ",
        "a variable's value follows `with`",
    ),
    (r"^(after\s+\w+)\s+(?=sets?\b)", r"\1 steps ", "a change comes after so many `steps`"),
]
