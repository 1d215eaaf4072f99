"""Runs the NAFEMS benchmarks LE1 and T3. The value of T3 is that of its series solution."""

import json
import unittest
from functools import partialmethod

from command import DATA
from hard_cases import OutcomeTest

CASES = DATA / "published"


class Published(OutcomeTest):
    pass


for name, case in json.loads((CASES / "expected.json").read_text()).items():
    setattr(Published, f"test_{name}", partialmethod(Published.check, CASES / f"{name}.ini", case))

if __name__ == "__main__":
    unittest.main()
