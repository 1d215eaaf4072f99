"""Dirichlet conditions on the points, curves and inner faces of a file."""

import json
import unittest

from bad_input import RefusalTest
from command import DATA


def problem(mesh: str, equation: str, *sections: str) -> str:
    """The meshes are a unit square beside a trapezoid of area 1.25, in 3D half a unit thick."""
    lines = ["[mesh]", f"file = {DATA / 'gmsh' / mesh}.msh", "refinements = 1", "[equation]"]
    return "\n".join([*lines, equation, *sections, "[solver]", "tolerance = 1e-12"])


def held(group: str, *keys: str) -> str:
    return "\n".join([f"[boundary.{group}]", "type = dirichlet", *keys])


DIFFUSION = "type = diffusion"
ELASTICITY = "type = elasticity\nyoungs_modulus = 1\nsource_x = -2"


class NodeGroups(RefusalTest):
    def test_an_interface_takes_a_value_and_gives_its_flux(self) -> None:
        for mesh, depth in (("2d_v41_interface", 1), ("3d_v41_interface", 0.5)):
            report = self.report(
                problem(mesh, DIFFUSION, held("left"), held("Interface", "value = 3"))
            )
            self.assert_close(report["integral"], depth * (1.5 + 3 * 1.25), 1e-8)
            self.assert_close(report["fluxes"]["interface"], -3 * depth, 1e-8)

    def test_a_point_fixes_the_constant(self) -> None:
        inflow = "[boundary.left]\ntype = neumann\nvalue = -1"
        outflow = "[boundary.right]\ntype = neumann\nvalue = 1 / sqrt(1.25)"
        rest = "[boundary]\ntype = neumann"
        pin = held("probe", "value = 5")
        report = self.report(problem("2d_v41_phys_point", DIFFUSION, inflow, outflow, rest, pin))
        # The solution is 5 + x.
        self.assert_close(report["integral"], 5 * 2.25 + (2.5**3 - 2**3) / 3, 1e-8)

    def test_a_point_keeps_a_body_on_rollers_from_sliding(self) -> None:
        rollers = held("top", "value_x = free")
        for support in (rollers, held("probe")):
            self.assert_refused(problem("2d_v41_phys_point", ELASTICITY, support), "", "rigidly")
        report = self.report(problem("2d_v41_phys_point", ELASTICITY, rollers, held("probe")))
        self.assert_close(report["forces"]["probe"][0], 2 * 2.25, 1e-7)

    def test_a_body_turns_about_a_straight_curve(self) -> None:
        self.assert_refused(problem("3d_v41_phys_curve", ELASTICITY, held("edge")), "", "rigidly")

    def test_other_conditions_are_refused(self) -> None:
        for condition in ("neumann", "robin", "periodic\npartner = left"):
            section = f"[boundary.interface]\ntype = {condition}"
            text = problem("2d_v41_interface", DIFFUSION, section)
            self.assert_refused(text, "", r'p.ini:7: .*inner faces.* only "type = dirichlet"')
        self.assert_refused(problem("2d_v41_phys_point", DIFFUSION, held("prob")), "", '"probe"')

    def test_they_are_listed(self) -> None:
        result = self.sumac("mesh", DATA / "gmsh" / "3d_v41_phys_curve.msh", "--json")
        self.assertEqual(json.loads(result.stdout)["node_groups"], [{"name": "edge"}])


if __name__ == "__main__":
    unittest.main()
