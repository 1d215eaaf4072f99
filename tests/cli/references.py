"""Compares each of examples/problems with the values from assembled matrices, or exact ones."""

import json
import unittest
from functools import partialmethod
from typing import Any

from command import EXAMPLES, CommandTest

PROBLEMS = EXAMPLES / "problems"


class References(CommandTest):
    def check(self, name: str, expected: dict[str, Any]) -> None:
        report = self.report(PROBLEMS / f"{name}.ini")
        self.assertEqual(report["warnings"], [])
        for key, value in expected.items():
            with self.subTest(key):
                self.assert_close(report[key], value)
        if "fluxes" in report and "crank_nicolson" not in name:
            self.assert_close(sum(report["fluxes"].values()), report["net_source"], absolute=1e-8)
        for c, force in enumerate(zip(*report.get("forces", {}).values(), strict=True)):
            self.assert_close(-sum(force), report["net_source"][c], absolute=1e-8)


for case, values in json.loads((PROBLEMS / "expected.json").read_text()).items():
    setattr(References, f"test_{case}", partialmethod(References.check, case, values))

if __name__ == "__main__":
    unittest.main()
