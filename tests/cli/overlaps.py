"""Boundary groups that share faces: "walls" is "bottom" and "top" together."""

import unittest

from bad_input import RefusalTest
from command import DATA

MESH = f"[mesh]\nfile = {DATA / 'gmsh/2d_v41_bnd_two_groups.msh'}\n"
HEAT = MESH + "[equation]\ntype = diffusion\n"
SOLID = MESH + "[equation]\ntype = elasticity\nyoungs_modulus = 1\n"


def sections(**conditions: str) -> str:
    """Each condition is a type, and then a line of its section."""
    held = "[boundary.left]\ntype = dirichlet\n"
    return held + "".join(
        f"[boundary.{name}]\ntype = " + text.replace(" ", "\n", 1) + "\n"
        for name, text in conditions.items()
    )


class Overlaps(RefusalTest):
    def test_shared_faces_take_no_value_twice(self) -> None:
        problem = HEAT + sections(top="neumann value = 1", walls="neumann value = 2")
        self.assert_refused(problem, "", "value = 2: It is also set on some of the same faces")

    def test_a_pressure_is_no_traction(self) -> None:
        problem = SOLID + sections(top="pressure value = 1", walls="traction value_x = 2")
        self.assert_refused(problem, "", "traction: It is also set on some of the same faces")

    def test_groups_may_share_faces_with_a_third_only(self) -> None:
        conditions = {"top": "neumann value = 1", "bottom": "neumann value = 2"}
        report = self.report(HEAT + sections(**conditions, walls="dirichlet value = 0"))
        self.assertEqual(report["l2_norm"], 0)

    def test_the_rest_of_the_boundary_counts_each_face_once(self) -> None:
        fluxes = self.report(HEAT + sections() + "[boundary]\ntype = neumann\nvalue = 1\n")[
            "fluxes"
        ]
        self.assertEqual(set(fluxes), {"left", "right", "bottom", "top"})
        self.assertAlmostEqual(fluxes["left"], 4.5 + 1.25**0.5, places=7)


if __name__ == "__main__":
    unittest.main()
