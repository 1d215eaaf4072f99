"""Finds the declarations in C++ text. It knows as much of the language as this project uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'""",
    re.DOTALL,
)
DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
INTERNAL = re.compile(r"\\cond INTERNAL.*?\\endcond", re.DOTALL)
CLASS = re.compile(r"(class|struct|union|enum(?: class)?)\s+([\w:]+)([^(=]*)$")


@dataclass
class Declaration:
    name: str
    owner: str
    """The class of a member, or nothing."""
    is_internal: bool
    arities: range | None = None
    """How many arguments a function takes."""
    text: str = ""
    bases: set[str] = field(default_factory=set)


def blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def code_of(text: str) -> str:
    """The text without comments and the contents of literals. All else keeps its position."""
    return NOT_CODE.sub(lambda m: blank(m) if m[0][0] == "/" else "0" + blank(m)[1:], text)


def without_template_arguments(code: str) -> str:
    count = 1
    while count > 0:
        code, count = re.subn(r"(?<=[\w>])<(?:[^<>;{}&|]|&(?!& ))*>", " ", code)
    return code


def closing(code: str, start: int) -> int:
    """The position of the bracket that closes the one at `start`."""
    depth = 0
    for bracket in re.compile(r"[(){}[\]]").finditer(code, start):
        depth += 1 if bracket[0] in "({[" else -1
        if depth == 0:
            return bracket.start()
    return len(code)


def arguments(code: str, start: int) -> list[str]:
    """The items of the list whose bracket is at `start`, without what is nested in them."""
    inside = code[start + 1 : closing(code, start)]
    count = 1
    while count > 0:
        inside, count = re.subn(r"[({[][^(){}[\]]*[)}\]]", " 0 ", inside)
    inside = without_template_arguments(inside)
    return inside.split(",") if inside.strip() else []


def simplified(statement: str) -> str:
    """A statement without attributes, access labels and all that is about templates."""
    statement = re.sub(r"\[\[.*?\]\]|\b(?:public|protected|private)\s*:(?!:)", " ", statement)
    statement = without_template_arguments(re.sub(r"\btemplate\s*<", "template<", statement))
    return re.sub(r"\btemplate\b", "", statement).strip()


def declared_by(statement: str) -> list[tuple[str, range | None]]:
    """The names in a simplified statement, with the arities of a function."""
    if alias := re.match(r"using (\w+)\s*=", statement):
        return [(alias[1], None)]
    if re.search(r"\b(?:using|friend|operator|static_assert)\b|~", statement.split("(")[0]):
        return []
    if function := re.match(r"[^=(]*?(\w+)\s*\(", statement):
        parameters = arguments(statement, function.end() - 1)
        least = sum("=" not in parameter and "..." not in parameter for parameter in parameters)
        most = 99 if any("..." in parameter for parameter in parameters) else len(parameters)
        return [(function[1], range(least, most + 1))]
    variables = (item.split("=")[0] for item in arguments(f"({statement})", 0))
    return [(name[1], None) for v in variables if (name := re.search(r"(\w+)[\s0]*$", v + " "))]


def declarations(text: str) -> Iterator[Declaration]:
    """All that a file declares outside functions and `detail` namespaces, but private members."""
    spans = [match.span() for match in INTERNAL.finditer(text)]

    def is_internal(position: int) -> bool:
        return any(start < position < end for start, end in spans)

    code = code_of(text)
    for macro in re.finditer(r"#\s*define (\w+)", code):
        yield Declaration(macro[1], "", is_internal(macro.start()))
    code = DIRECTIVE.sub(blank, code)

    def scan(start: int, end: int, owner: str, is_open: bool) -> Iterator[Declaration]:
        position = start
        while sign := re.compile(r"[;{(]").search(code, position, end):
            last = sign.start() if sign[0] == ";" else closing(code, sign.start())
            position = last + 1
            if sign[0] == "(":
                continue
            raw, start = code[start : sign.start()], position
            for label in re.findall(r"\b(public|protected|private)\s*:(?!:)", raw):
                is_open = label == "public"
            statement = simplified(raw)
            marked = is_internal(sign.start())
            if statement.startswith("namespace"):
                if not re.search(r"\bdetail\b", statement):
                    yield from scan(sign.end(), last, "", True)
            elif not is_open or statement.startswith(","):
                continue
            elif type_ := CLASS.match(statement):
                # A specialization has the name of its template.
                if sign[0] == "{" and not re.search(rf"{type_[1]}\s+{type_[2]}<", raw):
                    bases = set(re.findall(r"\w+", type_[3]))
                    yield Declaration(type_[2], owner, marked, bases=bases)
                # The members of an internal type cannot be reached without it.
                if sign[0] == "{" and not marked:
                    yield from scan(sign.end(), last, type_[2], type_[1] != "class")
            else:
                for name, arities in declared_by(statement):
                    yield Declaration(name, owner, marked, arities, statement)

    yield from scan(0, len(code), "", True)
