"""The direct method, and how the automatic one turns to it."""

import unittest

from command import SQUARE, CommandTest

# Multigrid is slow on a material that is nearly incompressible.
RUBBER = """\
[mesh]
shape = square
refinements = 5
[equation]
type = elasticity
youngs_modulus = 1
poisson_ratio = 0.4999
source_y = -1
[boundary.xmin]
type = dirichlet
"""


class HardMeshes(CommandTest):
    def test_the_direct_method_agrees_with_multigrid(self) -> None:
        for options in (
            "",
            "equation.reaction=-30*u",
            "equation.reaction=u^3 equation.diffusivity=1+u",
            "time.end=0.1 time.step=0.02",
            "adaptivity.cycles=2 equation.source=exp(3*x+y)",
        ):
            with self.subTest(options):
                expected = self.report(SQUARE, options)
                direct = self.report(SQUARE, options + " solver.method=direct")
                self.assert_close(direct["l2_norm"], expected["l2_norm"], 1e-8)
                self.assertLess(direct["linear_iterations"], expected["linear_iterations"])

    def test_the_direct_method_takes_no_preconditioner(self) -> None:
        result = self.run_problem(SQUARE, "solver.method=direct solver.preconditioner=jacobi")
        self.assertEqual(result.returncode, 2)
        self.assertIn("takes no preconditioner", result.stderr)

    def test_only_the_automatic_method_turns_to_a_factorization(self) -> None:
        self.assertIn("method = direct", self.run_problem(RUBBER).stdout)
        turned = self.report(RUBBER)
        self.assertLessEqual(turned["linear_iterations"], 30)
        self.assertEqual(turned["warnings"], [])
        for options in ("solver.method=cg", "solver.preconditioner=multigrid"):
            kept = self.report(RUBBER, options)
            self.assertGreater(kept["linear_iterations"], 60)
            self.assert_close(turned["compliance"], kept["compliance"], 1e-8)

    def test_a_good_mesh_stays_with_multigrid(self) -> None:
        self.assertNotIn("factorized", self.run_problem(SQUARE).stdout)


if __name__ == "__main__":
    unittest.main()
