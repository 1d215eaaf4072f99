"""Elasticity with formulation = mixed."""

import unittest

from bad_input import RefusalTest
from command import DATA
from results import STRAINED, STRAINED_SQUARE
from solutions import point_data

MIXED = "equation.formulation=mixed "

# A block of rubber on rollers, in SI units, which a traction stretches by a tenth.
STRETCHED = """\
[mesh]
shape = cube
upper = 0.02, 0.01, 0.01
cells = 2, 1, 1
[equation]
type = elasticity
formulation = mixed
youngs_modulus = 3e6
poisson_ratio = 0.5
[boundary.xmin]
type = dirichlet
value_y = free
value_z = free
[boundary.ymin]
type = dirichlet
value_x = free
value_z = free
[boundary.zmin]
type = dirichlet
value_x = free
value_y = free
[boundary.xmax]
type = traction
value_x = 3e5
[probes]
corner = 0.02, 0.01, 0.01
"""


class Mixed(RefusalTest):
    def test_an_incompressible_block_keeps_its_volume(self) -> None:
        report = self.report(STRETCHED, "output.filename=block")
        self.assertEqual(report["warnings"], [])
        self.assert_close(report["probes"]["corner"], [2e-3, -5e-4, -5e-4], 1e-8)
        self.assert_close(report["probe_stresses"]["corner"], [3e5, 0, 0, 0, 0, 0], absolute=0.01)
        self.assert_close(report["forces"]["xmin"], [-30, 0, 0], absolute=1e-6)
        self.assert_close(report["compliance"], 0.06, 1e-8)
        for stress in point_data(self.folder / "block.vtu", "stress"):
            self.assert_close(stress, [3e5, 0, 0, 0, 0, 0], absolute=0.01)
        self.assert_close(max(point_data(self.folder / "block.vtu", "von_mises"))[0], 3e5, 1e-7)

    def test_it_has_the_stress_of_the_displacement_formulation(self) -> None:
        options = MIXED + STRAINED_SQUARE + " probes.p=0.2,0.7"
        for plane, stress in (("strain", [4, 2, 2, 2, 0, 0]), ("stress", [3, 1, 0, 2, 0, 0])):
            report = self.report(STRAINED, f"{options} equation.plane={plane}")
            self.assert_close(report["probe_stresses"]["p"], stress, absolute=1e-7)

    def test_plane_stress_with_a_negative_poisson_ratio(self) -> None:
        options = STRAINED_SQUARE + " probes.p=0.2,0.7 equation.plane=stress "
        options += "equation.youngs_modulus=1 equation.poisson_ratio="
        for formulation, nu in (("", -0.5), ("", -0.7), (MIXED, -0.4)):
            report = self.report(STRAINED, f"{formulation}{options}{nu}")
            stress = [entry / (1 - nu**2) for entry in (1, nu, 0, 1 - nu, 0, 0)]
            self.assert_close(report["probe_stresses"]["p"], stress, absolute=1e-7)
        self.assert_refused(STRAINED, f"{MIXED}{options}-0.5", "above -0.5.*= displacement")

    def test_materials_and_node_groups(self) -> None:
        mesh = f"[mesh]\nfile = {DATA / 'gmsh/2d_v41_interface.msh'}\n"
        problem = mesh + "[equation]\ntype = elasticity\nyoungs_modulus = 2e11\nsource_y = -1e5\n"
        problem += "[boundary.interface]\ntype = dirichlet\n[material.foam]\n"
        options = "element.degree=4 material.foam.youngs_modulus=1e11 "
        rubber = "material.foam.poisson_ratio="
        stiff = self.report(problem, options + rubber + "0.499")
        mixed = self.report(problem, options + MIXED + rubber + "0.5")
        # The true pressure jumps at the interface, which costs some accuracy.
        self.assert_close(mixed["compliance"], stiff["compliance"], 0.05)
        self.assert_close(mixed["forces"]["interface"], stiff["forces"]["interface"], absolute=0.01)

    def test_a_body_that_is_held_all_round_must_keep_its_volume(self) -> None:
        options = f"{MIXED}{STRAINED_SQUARE} probes.p=0.2,0.7 equation.poisson_ratio=0.5 "
        self.assert_refused(STRAINED, options, 'raise its volume by 1. .* out through "xmax"')
        report = self.report(STRAINED, options.replace("value_y=0", "value_y=-y"))
        self.assert_close(
            report["probe_stresses"]["p"], [16 / 9, -16 / 9, 0, 16 / 9, 0, 0], absolute=1e-7
        )

    def test_refusals(self) -> None:
        for options, pattern in (
            ("equation.formulation=displacement", "below 0.5.*formulation = mixed"),
            ("equation.poisson_ratio=0.501", "at most 0.5"),
            ("element.degree=1", "degree from 2 to 4"),
            ("equation.density=1 time.end=1 time.step=1", r"static problems. \[time\]"),
            ("equation.density=1 eigen.count=1", r"static problems. \[eigen\]"),
            ("boundary.xmax.type=outflow", "no such choice"),
        ):
            self.assert_refused(STRETCHED, options, pattern)


if __name__ == "__main__":
    unittest.main()
