"""Runs the problems in tests/data/hard_cases, which are small but trip solvers up.

Each entry of expected.json runs the file of its name, or the one in `problem`, with its `options`.
`values` maps a path in the report to its right value, `max_iterations` bounds the linear
iterations, and `cause` is a regular expression for the words that name what is wrong. By `expect`,
the run must:

solve          exit with 0, the right values, and no warnings unless `may_warn` is set
solve or say   do that, or name the cause in a warning or in the message of a failure
refuse         exit with 2, and name the cause
"""

import json
import re
import unittest
from functools import partialmethod
from pathlib import Path
from typing import Any

from command import DATA, CommandTest

CASES = DATA / "hard_cases"


def look_up(report: Any, path: str) -> Any:
    """The entry of a report at a path such as probes.tip.1, or the difference of two."""
    if " - " in path:
        first, second = path.split(" - ")
        return look_up(report, first) - look_up(report, second)
    for key in path.split("."):
        report = report[int(key) if isinstance(report, list) else key]
    return report


class OutcomeTest(CommandTest):
    def check(self, problem: Path, case: dict[str, Any], *more_options: str | Path) -> None:
        options = [*map(str, case.get("options", [])), *more_options]
        result = self.sumac("run", problem, "-output.report", "report.json", *options)
        # A file's name must not pass for the cause.
        message = result.stderr.replace(str(problem), "")
        cause = re.compile(str(case.get("cause", "")), re.IGNORECASE)
        may_say = case["expect"] == "solve or say"

        if case["expect"] == "refuse":
            self.assertEqual(result.returncode, 2, result.stdout + result.stderr)
            self.assertIsNotNone(cause.search(message), message)
            return
        if may_say and result.returncode > 0:
            self.assertIsNotNone(cause.search(message), message)
            return
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        report = json.loads((self.folder / "report.json").read_text())
        if may_say and any(cause.search(warning) for warning in report["warnings"]):
            return

        for path, value in case["values"].items():
            with self.subTest(path):
                self.assert_close(look_up(report, path), value, case["rtol"])
        if "max_iterations" in case:
            self.assertLessEqual(report["linear_iterations"], case["max_iterations"])
        if not case.get("may_warn"):
            self.assertEqual(report["warnings"], [])


class HardCases(OutcomeTest):
    pass


for key, entry in json.loads((CASES / "expected.json").read_text()).items():
    file = CASES / f"{entry.get('problem', key)}.ini"
    setattr(HardCases, f"test_{key}", partialmethod(HardCases.check, file, entry))

if __name__ == "__main__":
    unittest.main()
