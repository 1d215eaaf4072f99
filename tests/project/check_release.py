"""Checks that an earlier release's programs and problem files work with an installed sumac.

The release's files come unchanged from git's history, and a file in releases/ says what they must
give. For another release, add such a file.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path
from typing import Any

from declarations import Declaration, declarations

HERE = Path(__file__).resolve().parent
GIT = ("git", "-C", HERE.parents[1])
SKIPPED = 77

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("release", type=Path, help="a file in releases/")
parser.add_argument("part", choices=("Headers", "Examples", "Command"))
parser.add_argument("--prefix", type=Path, required=True, help="where sumac is installed")
parser.add_argument("--mpiexec", default="mpiexec -n", help="is followed by the number of ranks")
parser.add_argument("--cmake", default="cmake")
parser.add_argument("--configure", action="append", default=[], help="an option for CMake")
OPTIONS = parser.parse_args()
PREFIX: Path = OPTIONS.prefix.resolve()
RELEASE = tomllib.loads(OPTIONS.release.read_text())


class ReleaseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source = self.folder / "release"
        self.source.mkdir()
        self.succeed(*GIT, "archive", "--output", self.folder / "release.tar", RELEASE["commit"])
        self.succeed("tar", "-x", "-f", "release.tar", "-C", self.source)

    def succeed(
        self, *command: object, cwd: Path | None = None, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{shlex.join(done.args)}\n{done.stdout}{done.stderr}")
        return done


def public_headers(include: Path) -> set[Path]:
    headers = (path.relative_to(include) for path in (include / "sumac").rglob("*.h"))
    return {header for header in headers if "detail" not in header.parts}


def public_api(include: Path) -> list[Declaration]:
    texts = ((include / header).read_text("utf-8") for header in sorted(public_headers(include)))
    return [d for text in texts for d in declarations(text) if not d.is_internal]


def members(api: list[Declaration], owner: str) -> list[Declaration]:
    """The members of a class and its bases, or the free declarations if `owner` is empty."""
    bases = {base for d in api if d.name == owner for base in d.bases} - {owner}
    inherited = [member for base in sorted(bases) for member in members(api, base)]
    return inherited + [d for d in api if d.owner == owner]


def variables(api: list[Declaration], owner: str) -> list[str]:
    """The members that a list in braces would set, in their order."""
    plain = (d for d in members(api, owner) if d.text and d.arities is None)
    return [d.name for d in plain if not re.match(r"(using|static)\b", d.text)]


class Headers(ReleaseTest):
    def setUp(self) -> None:
        super().setUp()
        self.old, self.new = public_api(self.source / "include"), public_api(PREFIX / "include")
        self.assertIn("MatrixFree", [d.name for d in self.old])

    def test_each_header_is_there(self) -> None:
        lost = public_headers(self.source / "include") - public_headers(PREFIX / "include")
        self.assertEqual(lost, set())

    def test_each_name_is_there_and_takes_as_many_arguments(self) -> None:
        for old in self.old:
            with self.subTest(owner=old.owner, name=old.name):
                namesakes = [d for d in members(self.new, old.owner) if d.name == old.name]
                self.assertTrue(namesakes)
                arities = {n for d in namesakes for n in d.arities or ()}
                self.assertLessEqual(set(old.arities or ()), arities)

    def test_new_members_come_last(self) -> None:
        for owner in sorted({d.owner for d in self.old} - {"", *RELEASE["unordered_types"]}):
            with self.subTest(owner):
                old = variables(self.old, owner)
                self.assertEqual(variables(self.new, owner)[: len(old)], old)


class Examples(ReleaseTest):
    def build(self) -> Path:
        """Builds the examples. They are small, so compiling without optimization saves time."""
        build = self.folder / "build"
        self.succeed(
            *(OPTIONS.cmake, "-S", self.source / "examples", "-B", build, *OPTIONS.configure),
            f"-DCMAKE_PREFIX_PATH={PREFIX}",
            "-DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG",
            f"-DCMAKE_PROJECT_INCLUDE={HERE / 'release_snippets.cmake'}",
        )
        self.succeed(OPTIONS.cmake, "--build", build, "--parallel", 2)
        return build

    def check(self, program: Path, case: dict[str, Any]) -> None:
        command = [program, *case.get("arguments", [])]
        if "ranks" in case:
            command = [*OPTIONS.mpiexec.split(), case["ranks"], *command]
        if "checker" not in case:
            expected = (f"--expect={label}={value}" for label, value in case["prints"].items())
            command = [*expected, "--", *command]
        checker = self.source / "tests/examples" / case.get("checker", "check_numbers.py")
        self.succeed(sys.executable, checker, *command)

    def test_each_compiles_and_prints_its_results(self) -> None:
        programs = {
            path.name.removeprefix("example-"): path for path in self.build().glob("example-*")
        }
        self.assertEqual(programs.keys(), RELEASE["examples"].keys())
        for name, case in RELEASE["examples"].items():
            with self.subTest(name):
                self.check(programs[name], case)


class Command(ReleaseTest):
    SUMAC = PREFIX / "bin/sumac"

    def test_each_problem_file_has_expected_values(self) -> None:
        problems = self.source / "examples/problems"
        expected = json.loads((problems / "expected.json").read_text())
        self.assertEqual({path.stem for path in problems.glob("*.ini")}, expected.keys())

    def test_the_tests_of_the_release_pass(self) -> None:
        for name in RELEASE["command_tests"]:
            with self.subTest(name):
                done = self.succeed(
                    *(sys.executable, "-m", "unittest", name),
                    cwd=self.source / "tests/cli",
                    SUMAC=str(self.SUMAC),
                    RANKS="1",
                )
                self.assertRegex(done.stderr, r"Ran [1-9]\d* test")

    def assert_has(self, found: Any, names: list[str]) -> None:
        self.assertEqual([name for name in names if name not in found], [])

    def check(self, case: dict[str, Any], report: Path, profile: Path) -> None:
        done = self.succeed(
            self.SUMAC,
            *(word.format(report=report) for word in case["line"].split()),
            cwd=self.source / "examples/problems",
            SUMAC_PROFILE=str(profile),
        )
        result = json.loads(report.read_text() if "{report}" in case["line"] else done.stdout)
        self.assert_has(result[0] if isinstance(result, list) else result, case["keys"])
        if "events" in case:
            log = json.loads(profile.read_text())
            self.assert_has(log, RELEASE["profile"]["keys"])
            self.assert_has(log["events"][0], RELEASE["profile"]["event_keys"])
            self.assert_has([event["name"] for event in log["events"]], case["events"])

    def test_flags_keys_and_events_are_there(self) -> None:
        for i, case in enumerate(RELEASE["commands"]):
            with self.subTest(case["line"]):
                self.check(case, self.folder / f"report{i}.json", self.folder / f"profile{i}.json")


def obstacle() -> str | None:
    """Why the release's files cannot be had."""
    if not shutil.which("git"):
        return "git is not installed."
    query = [*map(str, GIT), "cat-file", "-e", RELEASE["commit"] + "^{commit}"]
    done = subprocess.run(query, capture_output=True, text=True, check=False)
    return None if done.returncode == 0 else f"git does not find it: {done.stderr.strip()}"


if __name__ == "__main__":
    if reason := obstacle():
        print(f"Skipped. This test needs the commit {RELEASE['commit']}, and {reason}")
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], OPTIONS.part])
