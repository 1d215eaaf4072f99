"""Runs published benchmarks.

LE1 and T3 are NAFEMS's, and the value of T3 is that of its series solution. The cylinder is case
2D-1 of Schaefer and Turek. The values of the cavity are Botella and Peyret's, and that of Cook's
membrane is NGSolve's at degree 8.
"""

import json
import unittest
from functools import partialmethod

from command import DATA
from hard_cases import OutcomeTest

CASES = DATA / "published"


class Published(OutcomeTest):
    pass


for name, case in json.loads((CASES / "expected.json").read_text()).items():
    file = CASES / f"{case.get('problem', name)}.ini"
    setattr(Published, f"test_{name}", partialmethod(Published.check, file, case))

if __name__ == "__main__":
    unittest.main()
