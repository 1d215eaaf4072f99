"""A probe just outside the cells takes the value at the nearest point."""

import json
import unittest
from math import cos, sin

from bad_input import RefusalTest

# The solution is the boundary's value, which tells where a probe has landed.
LINEAR = """\
[equation]
type = diffusion
[boundary]
type = dirichlet
value = x + 10*y + 100*z
[mesh]
"""
SQUARE = LINEAR + "shape = square\nrefinements = 2\n"


class Probes(RefusalTest):
    def test_the_nearest_point_is_on_a_side_or_a_corner(self) -> None:
        result = self.run_problem(
            SQUARE, "probes.side=1.02,0.6 probes.corner=-0.003,1.004 probes.on=1,0.3"
        )
        probes = json.loads((self.folder / "report.json").read_text())["probes"]
        self.assert_close([probes[name] for name in ("side", "corner", "on")], [7, 10, 4], 1e-8)
        self.assertRegex(result.stdout, r'Note: .*"side".* 0\.02\b')
        self.assertRegex(result.stdout, r'Note: .*"corner".* 0\.005\b')
        self.assertEqual(result.stdout.count("Note: The probe"), 2)

    def test_the_nearest_point_of_a_cube_may_be_on_an_edge(self) -> None:
        report = self.report(LINEAR + "shape = cube\ncells = 2 1 1", "probes.p=0.7,1.05,-0.05")
        self.assert_close(report["probes"]["p"], 10.7, 1e-8)

    def test_a_probe_is_carried_along_the_normal_of_a_curved_wall(self) -> None:
        angles = [0.1 + 0.7 * i for i in range(9)]
        for shape, height in (("disk", ""), ("ball", ",0")):
            points = [f"{1.02 * cos(a)},{1.02 * sin(a)}{height}" for a in angles]
            options = " ".join(f"probes.p{i}={point}" for i, point in enumerate(points))
            report = self.report(LINEAR + f"shape = {shape}\n[element]\ndegree = 4", options)
            expected = [cos(a) + 10 * sin(a) for a in angles]
            self.assert_close(list(report["probes"].values()), expected, absolute=0.02)

    def test_a_probe_that_was_accepted_outlasts_refinement(self) -> None:
        options = "probes.p=1.02,0.6 adaptivity.cycles=2 adaptivity.strategy=uniform"
        self.assert_close(self.report(SQUARE, options)["probes"]["p"], 7, 1e-8)

    def test_a_distant_probe_is_refused_with_its_distance_in_any_units(self) -> None:
        self.assert_refused(SQUARE, "probes.p=1.04,0.6", r"outside the mesh.* 0\.04\b")
        self.assert_refused(SQUARE, "probes.p=-3,5", r"outside the mesh.* 5\b")
        small = "mesh.upper=1e-9,1e-9 probes.p=1.04e-9,0"
        self.assert_refused(SQUARE, small, r"outside the mesh.* 4e-11\b")


if __name__ == "__main__":
    unittest.main()
