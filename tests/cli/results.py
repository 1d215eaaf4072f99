"""Stresses at probes and in pictures, and the CSV files of histories and lines."""

import csv
import unittest
from math import hypot, sqrt

from bad_input import RefusalTest
from command import DATA, SQUARE
from solutions import point_data

# A uniform strain, whose stress follows from lambda = 2 and mu = 1.
STRAINED = """\
[mesh]
shape = cube
cells = 2 1 1
[element]
degree = 2
[equation]
type = elasticity
youngs_modulus = 8/3
poisson_ratio = 1/3
[boundary]
type = dirichlet
value_x = x + 2*y
value_y = 3*z
value_z = 4*x - 2*z
"""
STRAINED_SQUARE = "mesh.shape=square mesh.cells=2,2 boundary.value_y=0 boundary.value_z=0"

# u = (1 + t) x
WARMING = """\
[mesh]
shape = square
refinements = 1
[element]
degree = 1
[equation]
type = diffusion
source = x
[boundary]
type = dirichlet
value = (1 + t)*x
[time]
initial = x
end = 0.5
step = 0.1
[probes]
middle = 0.5, 0.5
[output]
history = history.csv
"""

# Two layers in series, which both carry a flux of -1.6.
LAYERS = """\
[mesh]
shape = square
refinements = 1
[element]
degree = 2
[equation]
type = diffusion
diffusivity = 1 + 3*(x >= 0.5)
[boundary.xmin]
type = dirichlet
[boundary.xmax]
type = dirichlet
value = 1
[line.across]
from = 0, 0.3
to = 1, 0.3
points = 5
file = line.csv
"""

# Two materials side by side, in which u = y.
PLATE = f"""\
[mesh]
file = {DATA / "plate_with_hole.msh"}
[element]
degree = 2
[equation]
type = diffusion
[material.steel]
diffusivity = 1
[material.copper]
diffusivity = 8 + 0*x
[boundary]
type = dirichlet
value = y
[line.through]
from = 0, 0.5
to = 2, 0.5
points = 41
file = line.csv
"""


class Results(RefusalTest):
    def table(self, name: str) -> tuple[list[str], list[list[float]]]:
        """The header, and the rows without their empty fields."""
        with (self.folder / name).open(newline="") as file:
            header, *rows = csv.reader(file)
        self.assertEqual({len(row) for row in rows}, {len(header)})
        return header, [[float(field) for field in row if field] for row in rows]

    def test_a_probe_and_a_picture_have_the_stress(self) -> None:
        report = self.report(STRAINED, "probes.p=0.5,0.3,1 output.filename=cube")
        self.assert_close(report["probe_stresses"]["p"], [0, -2, -6, 2, 3, 4], absolute=1e-7)
        for (value,) in point_data(self.folder / "cube.vtu", "von_mises"):
            self.assert_close(value, sqrt(28 + 3 * 29), 1e-7)

    def test_the_stress_across_the_plane_follows_the_kind_of_plane(self) -> None:
        options = STRAINED_SQUARE + " probes.p=0.2,0.7"
        for plane, stress in (("strain", [4, 2, 2, 2, 0, 0]), ("stress", [3, 1, 0, 2, 0, 0])):
            report = self.report(STRAINED, f"{options} equation.plane={plane}")
            self.assert_close(report["probe_stresses"]["p"], stress, absolute=1e-7)
        self.assertRegex(self.run_problem(STRAINED, options).stdout, r"Stress at p: +[\d.]+, ")
        self.assertNotIn("probe_stresses", self.report(WARMING))

    def test_the_von_mises_stress_is_that_of_the_averaged_stress(self) -> None:
        self.report(STRAINED, STRAINED_SQUARE + " equation.source_x=40*y output.filename=square")
        stresses = point_data(self.folder / "square.vtu", "stress")
        expected = [
            sqrt(((xx - yy) ** 2 + (yy - zz) ** 2 + (zz - xx) ** 2) / 2 + 3 * xy**2)
            for xx, yy, zz, xy, _, _ in stresses
        ]
        found = [value for (value,) in point_data(self.folder / "square.vtu", "von_mises")]
        self.assert_close(found, expected, 1e-12)

    def test_a_history_has_the_start_and_each_step_of_the_last_mesh(self) -> None:
        for options in ("", "adaptivity.cycles=1 adaptivity.strategy=uniform output.every=2"):
            report = self.report(WARMING, options)
            header, rows = self.table("history.csv")
            self.assertEqual(header, ["time", "middle"])
            self.assert_close(rows, [[i / 10, (1 + i / 10) / 2] for i in range(6)], 1e-7)
            self.assertEqual(rows[-1][1], report["probes"]["middle"])
            self.assertEqual(list(self.folder.glob("*.partial*")), [])

    def test_names_stay_text_in_a_spreadsheet(self) -> None:
        names = ["-1+2", "+a", "@b", 'say "hi", twice', "a;+1"]
        probes = "".join(f"{name} = 0.1, 0.1\n" for name in names)
        self.report(WARMING.replace("[probes]\n", "[probes]\n" + probes))
        header, _ = self.table("history.csv")
        self.assertEqual(header[1:6], ["'-1+2", "'+a", "'@b", 'say "hi", twice', "a;'+1"])

    def test_a_line_has_the_flux_of_one_side_where_a_coefficient_jumps(self) -> None:
        self.report(LAYERS)
        header, rows = self.table("line.csv")
        self.assertEqual(header, ["distance", "x", "y", "u", "flux_x", "flux_y"])
        expected = [[i / 4, i / 4, 0.3, u, -1.6, 0] for i, u in enumerate([0, 0.4, 0.8, 0.9, 1])]
        self.assert_close(rows, expected, absolute=1e-7)

    def test_it_has_that_far_from_the_origin_too(self) -> None:
        self.report(
            SQUARE + "[line.a]\nfrom = 1e6, 0.3\nto = 1e6+1, 0.3\npoints = 3\nfile = line.csv\n",
            "mesh.lower=1e6,0 mesh.upper=1e6+1,1 equation.source=0 "
            "equation.diffusivity=x<1e6+0.5?1:100 boundary.value=min(x-1e6,0.495+(x-1e6)/100)",
        )
        self.assert_close([row[4] for row in self.table("line.csv")[1]], [-1, -1, -1], 1e-6)

    def test_a_line_of_elasticity_has_the_stress(self) -> None:
        line = "[line.diagonal]\nfrom = 0, 0, 0\nto = 1, 1, 1\npoints = 2\nfile = line.csv\n"
        self.report(STRAINED + line)
        header, rows = self.table("line.csv")
        self.assertEqual(header[3:8], ["z", "u_x", "u_y", "u_z", "stress_xx"])
        self.assert_close(rows[1], [sqrt(3), 1, 1, 1, 3, 3, 2, 0, -2, -6, 2, 3, 4], absolute=1e-7)

    def test_a_line_has_the_material_of_each_point_and_no_values_in_a_hole(self) -> None:
        self.report(PLATE, "output.filename=plate")
        _, rows = self.table("line.csv")
        for row in rows:
            gap = hypot(row[1] - 0.6, row[2] - 0.45) - 0.2
            if abs(gap) > 0.02:
                self.assertEqual(len(row), 6 if gap > 0 else 3)
        self.assertEqual({round(row[5], 6) for row in rows if len(row) == 6}, {-1, -8})
        points, fluxes = (point_data(self.folder / "plate.vtu", key) for key in ("points", "flux"))
        for point, flux in zip(points, fluxes, strict=True):
            if abs(point[0] - 1.2) > 1e-9:
                self.assert_close(flux[1], -1 if point[0] < 1.2 else -8, 1e-6)

    def test_a_line_outside_the_mesh_is_refused(self) -> None:
        outside = LAYERS.replace("0.3", "1.5")
        self.assert_refused(outside, "", r"line\.across.*outside the mesh.* 0\.5\b")

    def test_a_table_replaces_no_other_file(self) -> None:
        self.assert_refused(WARMING, "output.history=p.ini", "problem file")
        self.assert_refused(WARMING, "output.history=report.json", "something else")
        again = "[line.again]\nfrom = 0, 0\nto = 1, 1\nfile = ./line.csv\n"
        self.assert_refused(LAYERS + again, "", "something else")

    def test_a_run_that_fails_keeps_the_old_history_and_its_own_rows(self) -> None:
        (self.folder / "history.csv").write_text("old")
        result = self.run_problem(WARMING, "boundary.value=sqrt(0.25-t)")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual((self.folder / "history.csv").read_text(), "old")
        (kept,) = self.folder.glob("*.partial/*.csv")
        self.assertEqual(len(self.table(str(kept))[1]), 3)
        self.assertIn(kept.name, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
