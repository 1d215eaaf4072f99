"""The command uses the public API alone. Run `python3 check_command.py` to see what else it uses.

The names that are marked INTERNAL come from the headers. Where a public member, or one of the
command's own, has the same name and takes as many arguments, the declared type of the object
decides. So such a use passes if the type cannot be told, as that of a generic lambda's parameter.
"""

import os
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from declarations import Declaration, arguments, code_of, declarations, without_template_arguments

ROOT = Path(__file__).resolve().parents[2]
COMMAND = ROOT / "source/cli"
# The benchmarks are the other half of the program.
ALLOWED = (COMMAND / "main.cc", ROOT / "source/bench/bench.h")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)
HEADERS = {path: path.read_text("utf-8") for path in (ROOT / "include").rglob("*.h")}
PUBLIC_HEADERS = [text for path, text in HEADERS.items() if "detail" not in path.parts[-3:]]
API = [declaration for text in PUBLIC_HEADERS for declaration in declarations(text)]
DETAIL_MACROS = {
    name
    for path, text in HEADERS.items()
    if "detail" in path.parts[-3:]
    for name in re.findall(r"#\s*define (SUMAC_\w+)", text)
}

Finding = tuple[int, str]


def internal_includes(path: Path, text: str) -> Iterator[Finding]:
    for include in INCLUDE.finditer(text):
        name = include[1]
        folders = (path.parent, COMMAND, ROOT / "include", ROOT / "source")
        found = [Path(os.path.normpath(f / name)) for f in folders if (f / name).is_file()]
        is_foreign = found and ROOT / "source" in found[0].parents
        is_foreign = is_foreign and COMMAND not in found[0].parents
        if "detail" in name.split("/") or (is_foreign and (path, found[0]) != ALLOWED):
            yield include.start(1), name


def internal_words(code: str) -> Iterator[Finding]:
    """The `detail` namespace, and all internal names outside classes."""
    free = [d for d in API if not d.owner]
    words = {d.name for d in free if d.is_internal} | DETAIL_MACROS
    words -= {d.name for d in free if not d.is_internal}
    for use in re.finditer(r"\bdetail(?=\s*::)|(?:(?<=::)|(?<=namespace ))detail\b", code):
        yield use.start(), "detail"
    for use in re.finditer(r"\w+", code):
        if use[0] in words:
            yield use.start(), use[0]


def internal_constructors(code: str) -> Iterator[Finding]:
    """The calls of internal constructors that no internal argument would give away."""
    constructors = [d for d in API if d.name == d.owner and d.arities]
    for inner in (d for d in constructors if d.is_internal and "detail::" not in d.text):
        for use in re.finditer(rf"\b{inner.name}\b(?:<[^;(){{}}]*>)?>?\s*\w*\s*[({{]", code):
            given = arguments(code, use.end() - 1)
            is_declaration = any(re.search(r"\w[&*]?\s+[A-Za-z]\w*\s*$", item) for item in given)
            fitting = [d for d in constructors if d.name == inner.name and takes(d, len(given))]
            if inner in fitting and all(d.is_internal for d in fitting) and not is_declaration:
                yield use.start(), f"{inner.name}::{inner.name}"


def takes(member: Declaration, n_arguments: int | None) -> bool:
    """Whether a member fits a call with so many arguments or, for None, a use without a call."""
    if member.arities is None or n_arguments is None:
        return member.arities is None and n_arguments is None
    return n_arguments in member.arities


def last_name(expression: str) -> str:
    """The variable, member or function that an expression ends with."""
    count = 1
    while count > 0:
        expression, count = re.subn(r"[({[][^(){}[\]]*[)}\]]", "", expression)
    found = re.search(r"(\w+)\s*$", without_template_arguments(expression))
    return found[1] if found else ""


class Command:
    """The sources of the command, by their paths."""

    def __init__(self, sources: dict[Path, str]) -> None:
        self.sources = sources
        self.known = API + [d for text in sources.values() for d in declarations(text)]

    def types_of(self, name: str, code: str, depth: int = 0) -> set[str]:
        """The words in the type of a variable, or in the result of a function, with the bases."""
        words = {name}
        plain = r"((?:[\w:]+<[^;(){}=]*>|[\w:]+))[\s&*]+"
        for found in re.finditer(rf"{plain}{name}\b\s*(?:[=:]([^;]*)|[;,(){{])", code):
            words |= set(re.findall(r"\w+", found[1])) - {"return", "else"}
            if found[1] == "auto" and found[2] and depth < 3:
                words |= self.types_of(last_name(found[2]), code, depth + 1)
        if words == {name}:
            for d in (d for d in self.known if d.name == name):
                words |= set(re.findall(r"\w+", d.text.split("(")[0]))
        for _ in range(2):
            for d in (d for d in self.known if d.name in words):
                is_alias = d.text.startswith("using")
                words |= set(re.findall(r"\w+", d.text)) if is_alias else d.bases
        return words

    def internal_members(self, code: str) -> Iterator[Finding]:
        internal = {d.name for d in API if d.is_internal and d.owner not in ("", d.name)}
        access = r"(\.|->|::)\s*(?:template\s+)?(\w+)\b(?:<[^;(){}]*>)?\s*(\()?"
        for use in (use for use in re.finditer(access, code) if use[2] in internal):
            count = len(arguments(code, use.end() - 1)) if use[3] else None
            fitting = [d for d in self.known if d.name == use[2] and d.owner and takes(d, count)]
            owners = {d.owner for d in fitting if d.is_internal}
            if not owners:
                continue
            # After ::, the name may also be one from a namespace.
            if use[1] == "::" or not all(d.is_internal for d in fitting):
                before = re.split(r"[;]", code[: use.start()])[-1]
                owners &= self.types_of(last_name(before), code)
            if owners:
                yield use.start(), " or ".join(f"{owner}::{use[2]}" for owner in sorted(owners))

    def internal_uses(self, path: Path) -> list[Finding]:
        """The line and the name of each use of something internal."""
        text = self.sources[path]
        code = code_of(text)
        found = [
            *internal_includes(path, text),
            *internal_words(code),
            *internal_constructors(code),
            *self.internal_members(code),
        ]
        return [(text.count("\n", 0, position) + 1, name) for position, name in sorted(found)]


class TheCommand(unittest.TestCase):
    def test_uses_nothing_internal(self) -> None:
        paths = sorted(path for path in COMMAND.rglob("*") if path.suffix in (".h", ".cc"))
        self.assertIn(COMMAND / "main.cc", paths)
        command = Command({path: path.read_text("utf-8") for path in paths})
        uses = [
            f"{path.relative_to(ROOT)}:{line}: {name}"
            for path in paths
            for line, name in command.internal_uses(path)
        ]
        if uses:
            self.fail("The command uses what is internal:\n" + "\n".join(uses))


OWN_TYPES = "struct Own { int parts; int values() const; Dirichlet held; Dirichlet dirichlet(); };"


class TheCheck(unittest.TestCase):
    def uses_in(self, text: str, name: str = "run/sample.cc") -> list[str]:
        command = Command({COMMAND / name: text, COMMAND / "own.h": OWN_TYPES})
        return [use for _, use in command.internal_uses(COMMAND / name)]

    def test_catches_each_kind_of_use(self) -> None:
        for text, expected in (
            ('#include "sumac/base/detail/kokkos.h"', "sumac/base/detail/kokkos.h"),
            ("#include <sumac/base/detail/kokkos.h>", "sumac/base/detail/kokkos.h"),
            ('#include "mesh/mesh_state.h"', "mesh/mesh_state.h"),
            ('#include "../../base/paths.h"', "../../base/paths.h"),
            ('#include "bench/bench.h"', "bench/bench.h"),
            ("void f() { sumac::detail::range(3); }", "detail"),
            ("using namespace detail;", "detail"),
            ("namespace d = sumac::detail;", "detail"),
            ("void f() { SUMAC_UNROLL for (;;) {} }", "SUMAC_UNROLL"),
            ("void f() { g(mesh.state()); }", "Mesh::state"),
            ("void f() { g(A->terms()); }", "Operator::terms"),
            (
                "void f() { g(space.arrays()); }",
                "FunctionSpace::arrays or Mesh::arrays or MixedSpace::arrays",
            ),
            ("Dirichlet::Part part;", "Dirichlet::Part"),
            ("using E = Element<2, 1>::WithDegree<2>;", "Element::WithDegree"),
            ("void f() { IndexMap map(comm, 1, {2, 3}, 4); }", "IndexMap::IndexMap"),
            ("void f() { std::make_shared<IndexMap>(comm, 1, {}, 4); }", "IndexMap::IndexMap"),
        ):
            with self.subTest(text):
                self.assertEqual(self.uses_in(text), [expected])

    def test_tells_by_the_type_where_a_name_is_public_too(self) -> None:
        for text, expected in (
            ("void f(const Dirichlet& d) { g(d.parts); }", ["Dirichlet::parts"]),
            ("void f(Own own) { g(own.held.parts); }", ["Dirichlet::parts"]),
            ("void f() { auto d = dirichlet_except({}); g(d.parts); }", ["Dirichlet::parts"]),
            ("void f(const Own& own) { g(own.parts, own.values(), own.dirichlet()); }", []),
            ("void f(std::optional<PointData<float>> k) { k->values(); }", ["PointData::values"]),
            ("using K = PointData<float>; void f(K k) { k.values(); }", ["PointData::values"]),
            ("void f(FunctionSpace<2> s) { s.dirichlet(); }", ["FunctionSpace::dirichlet"]),
            ("void f() { sumac::dirichlet({0}); }", []),
        ):
            with self.subTest(text):
                self.assertEqual(self.uses_in(text), expected)

    def test_passes_what_is_public(self) -> None:
        for text in (
            '#include "sumac/mesh/mesh.h"\n#include "problem/ini.h"\n#include <vector>',
            '// mesh.state() in detail::\nconst char* text = "A.terms() detail::";',
            "void f(std::vector<int> list, int detail) { g(list.data(), detail); }",
            "void f() { IndexMap map(comm, 1, {2, 3}); }",
            "struct F { SUMAC_FUNCTION void operator()() const {} };",
        ):
            with self.subTest(text):
                self.assertEqual(self.uses_in(text), [])
        self.assertEqual(self.uses_in('#include "../bench/bench.h"', "main.cc"), [])

    def test_takes_the_names_from_a_header(self) -> None:
        header = r"""
            namespace sumac {
            template <class T = Pair<int, int>>
            class Box : public Base<T> {
             public:
              int shown() const { return local(); }
              /// \cond INTERNAL
              [[nodiscard]] std::map<int, T> hidden(int a, Pair<T, T> b = {}) const;
              double first = 0, second{1};
              /// \endcond
             private:
              int secret_;
            };
            /// \cond INTERNAL
            void helper();
            /// \endcond
            }"""
        self.assertEqual(
            [(d.owner, d.name, d.arities) for d in declarations(header) if d.is_internal],
            [
                ("Box", "hidden", range(1, 3)),
                ("Box", "first", None),
                ("Box", "second", None),
                ("", "helper", range(1)),
            ],
        )


if __name__ == "__main__":
    unittest.main()
