"""Bad input and failed solves end with their exit codes, and with one message."""

import unittest
from pathlib import Path

from command import EXAMPLES, SQUARE, CommandTest
from solutions import BAR

PLATE = EXAMPLES / "problems/plate.ini"


class RefusalTest(CommandTest):
    def assert_refused(
        self, problem: str | Path, options: str, pattern: str, code: int = 2
    ) -> None:
        with self.subTest(pattern):
            result = self.run_problem(problem, options)
            self.assertEqual(result.returncode, code, result.stdout + result.stderr)
            self.assertEqual(result.stderr.count("sumac: "), 1, result.stderr)
            self.assertRegex(result.stderr, pattern)


class BadInput(RefusalTest):
    def test_a_line_is_named_with_its_fix(self) -> None:
        for line, pattern in (
            ("[solvr]", r'p.ini:7: .*"solver"'),
            ("difusivity = 2", r'p.ini:7: .*"diffusivity"'),
            ("SOURCE = 2", r"p.ini:7: .*twice, first at p.ini:6"),
            ("diffusivity", r"p.ini:7: .*key = value"),
            ("diffusivity = 1,5", r"p.ini:7: .*1\.5"),
            ("diffusivity = 4<x<5", r"p.ini:7: .*chained"),
            ("diffusivity = x=1", r"p.ini:7: .*=="),
            ("diffusivity = coss(x)", r'p.ini:7: .*"cos"'),
            ("diffusivity = 1 + t", r"p.ini:7: .*cannot depend on t"),
            ("diffusivity = u - 1", r"p.ini:7: .*positive"),
            ("reaction = u*sqrt(x - 0.5)", r"p.ini:7: .*nan at \(0\.\d+, 0\.\d+\)"),
            ("[constants]\nT = 1", r"p.ini:8: .*built in"),
            ("[boundary.xmni]\ntype = neumann", r'p.ini:7: .*"xmin"'),
        ):
            self.assert_refused(SQUARE.replace("[boundary]", f"{line}\n[boundary]"), "", pattern)

    def test_an_option_is_named_with_its_fix(self) -> None:
        for problem, options, pattern in (
            (SQUARE, "element.degree=9", "option -element.degree: .*from 1 to 8"),
            (SQUARE, "solver.tolerance=1,5", r"1\.5"),
            (SQUARE, "boundary.value=1/x", r"inf at \(0, "),
            (SQUARE, "boundary.type=neumann", "no unique solution"),
            (SQUARE, "boundary.type=robin boundary.coefficient=0", "no unique solution"),
            (SQUARE, "mesh.refinements=20", "GB of memory"),
            (SQUARE, "output.filename=missing/result", "Cannot write missing/result.vtu"),
            (SQUARE, "output.report=other.json", "twice"),
            (SQUARE, "eigen.count=2 equation.reaction=u^2", "linear in u"),
            (SQUARE, "eigen.count=2 eigen.grid=2x2", "1x1"),
            (BAR, "equation.poisson_ratio=0.5", "below 0.5"),
            (BAR, "equation.source_z=1", "2D"),
            (BAR, "boundary.ymin.value_y=free", "move rigidly"),
            (PLATE, "material.101.diffusivity=2", r"same cells at .*plate.ini:\d+"),
            (PLATE, "boundary.12.type=neumann boundary.12.value=1", "same faces"),
            (PLATE, "mesh.file=none.msh", "Cannot read none.msh"),
        ):
            self.assert_refused(problem, options, pattern)

    def test_a_truncated_mesh_is_refused(self) -> None:
        whole = (EXAMPLES / "meshes/plate_with_hole.msh").read_bytes()
        (self.folder / "cut.msh").write_bytes(whole[: len(whole) // 2])
        self.assert_refused(PLATE, "mesh.file=cut.msh", r"cut.msh.*\d")
        self.assertEqual(self.sumac("mesh", "cut.msh").returncode, 2)


class Failures(RefusalTest):
    def test_a_fault_on_one_rank_ends_all(self) -> None:
        self.assert_refused(SQUARE, "equation.diffusivity=1.8-x-y", r"at \(0\.\d+, .*positive")
        self.assert_refused(SQUARE, "probes.far=1.1,0.5", "outside the mesh")


if __name__ == "__main__":
    unittest.main()
