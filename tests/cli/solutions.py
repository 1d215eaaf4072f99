"""Problems whose answers are known in closed form, and the ways of stating a problem."""

import json
import os
import re
import struct
import subprocess
import unittest
from math import exp, pi
from pathlib import Path
from xml.etree import ElementTree

from command import EXAMPLES, RANKS, SQUARE, CommandTest

BAR = """\
[mesh]
shape = square
upper = 2, 1
refinements = 2
[equation]
type = elasticity
youngs_modulus = 100
poisson_ratio = 0.25
[boundary.xmin]
type = dirichlet
value_y = free
[boundary.ymin]
type = dirichlet
value_x = free
[boundary.xmax]
type = traction
value_x = 3
[probes]
corner = 2, 1
"""

FREE = "[mesh]\nshape = square\nrefinements = 3\n[element]\ndegree = 3\n[equation]\n"


def point_data(path: Path, name: str) -> list[tuple[float, ...]]:
    """The tuples of an array of doubles in a VTU file."""
    header, appended = path.read_bytes().split(b'encoding="raw">\n_', 1)
    pattern = rf'Name="{name}" NumberOfComponents="(\d)" format="appended" offset="(\d+)"'
    width, offset = map(int, re.findall(pattern, header.decode())[0])
    (size,) = struct.unpack_from("Q", appended, offset)
    assert size > 0, f"The array {name} of {path} is empty."
    return list(struct.iter_unpack(f"{width}d", appended[offset + 8 : offset + 8 + size]))


class Solutions(CommandTest):
    def test_errors_fall_at_the_rate_of_the_degree(self) -> None:
        report = self.report(
            SQUARE,
            "constants.w=sin(pi*x)*sin(pi*y) equation.source=2*pi^2*w output.exact=w "
            "adaptivity.cycles=2 adaptivity.strategy=uniform",
        )
        self.assert_close([report["l2_rate"], report["h1_rate"]], [3, 2], 0.01)

    def test_newton_is_quick_with_a_diffusivity_in_u(self) -> None:
        options = "equation.diffusivity=1+u^2 equation.source=-2*x boundary.value=x output.exact=x"
        for preconditioner in ("multigrid", "jacobi"):
            report = self.report(SQUARE, f"{options} solver.preconditioner={preconditioner}")
            self.assertLess(report["l2_error"], 1e-9)
            self.assertLess(report["newton_iterations"], 9)

    def test_a_negative_reaction_gets_a_solver_for_indefinite_operators(self) -> None:
        report = self.report(
            SQUARE,
            "equation.reaction=-60*u equation.source=-2-60*x^2 boundary.value=x^2 output.exact=x^2",
        )
        self.assertLess(report["l2_error"], 1e-8)

    def test_constants_act_as_the_same_values_at_each_point_do(self) -> None:
        heat = "equation.diffusivity=3{0} equation.reaction=(2{0})*u equation.source=5{0} "
        robin = "boundary.xmax.type=robin boundary.xmax.coefficient=4{0} "
        # The first step of BDF2 has another shift than the rest.
        in_time = "time.scheme=bdf2 time.step=0.01 time.end=0.04 time.initial=x*(1-x)*y*(1-y)"
        for problem, options, balance in (
            (SQUARE, heat + robin, "fluxes"),
            (SQUARE, heat + in_time, "fluxes"),
            (BAR, "equation.youngs_modulus=70{0} equation.source_y=1{0}", "forces"),
        ):
            with self.subTest(options):
                constant, stored = (
                    self.report(problem, options.format(suffix)) for suffix in ("", "+1e-30*x")
                )
                self.assert_close(constant["h1_seminorm"], stored["h1_seminorm"], 1e-8)
                self.assert_close(constant[balance]["xmin"], stored[balance]["xmin"], 1e-7)
                self.assertAlmostEqual(
                    constant["linear_iterations"], stored["linear_iterations"], delta=2
                )

    def test_a_source_in_one_material_stays_there(self) -> None:
        mesh = EXAMPLES / "meshes/plate_with_hole.msh"
        problem = SQUARE.replace("shape = square", f"file = {mesh}")
        report = self.report(problem, "equation.source=0 material.copper.source=5")
        self.assert_close(report["net_source"], 4)
        # The other material now has no source at all.
        problem = problem.replace("source = 1", "")
        self.assert_close(self.report(problem, "material.copper.source=5")["net_source"], 4)

    def test_a_boundary_may_radiate(self) -> None:
        report = self.report(
            SQUARE,
            "equation.source=0 boundary.value=x boundary.xmax.type=neumann "
            "boundary.xmax.value=2-u^4 output.exact=x",
        )
        self.assertLess(report["l2_error"], 1e-9)

    def test_a_periodic_box_has_no_sides(self) -> None:
        report = self.report(
            SQUARE, "boundary.xmin.type=periodic boundary.xmin.partner=xmax output.exact=y*(1-y)/2"
        )
        self.assertLess(report["l2_error"], 1e-10)
        self.assertEqual(list(report["fluxes"]), ["ymin", "ymax"])
        self.assert_close(report["fluxes"]["ymin"], 0.5)

    def test_a_bar_on_rollers_stretches_as_hooke_says(self) -> None:
        report = self.report(BAR, "equation.plane=stress output.filename=bar")
        self.assert_close(report["probes"]["corner"], [0.06, -0.0075], 1e-8)
        self.assert_close(report["forces"]["xmin"], [-3, 0], absolute=1e-8)
        self.assert_close(report["compliance"], 0.18, 1e-8)
        for stress in point_data(self.folder / "bar.vtu", "stress"):
            self.assert_close(stress, [3, 0, 0, 0, 0, 0], absolute=1e-7)
        report = self.report(BAR)
        self.assert_close(report["probes"]["corner"][0], 0.06 * (1 - 0.25**2), 1e-8)

    def test_time_schemes_follow_a_decay(self) -> None:
        problem = FREE + "type = diffusion\nreaction = 2*t*u\n[time]\nend = 1\ninitial = 1\n"
        for scheme, tolerance in (("rk4", 1e-6), ("sdirk3", 1e-4), ("bdf2", 3e-3)):
            report = self.report(
                problem,
                f"time.scheme={scheme} time.step=0.025 mesh.refinements=0 equation.diffusivity=.01",
            )
            self.assert_close(report["integral"], exp(-1), tolerance)

    def test_a_free_body_has_its_rigid_modes(self) -> None:
        report = self.report(
            FREE + "type = elasticity\nyoungs_modulus = 4\ndensity = 2\n[eigen]\ncount = 7\n",
            "solver.tolerance=1e-8",
        )
        self.assert_close(report["eigenvalues"][:3], [0, 0, 0], absolute=1e-7)
        self.assertGreater(report["eigenvalues"][3], 1)
        # Without lateral contraction, a bar's mode is one of the square's.
        self.assertLess(min(abs(value - 2 * pi**2) for value in report["eigenvalues"]), 1e-4)

    def test_the_way_a_file_is_typed_does_not_matter(self) -> None:
        typed = "".join(f"  {line.upper()}\t# Größe ; x\r\n\r\n" for line in SQUARE.splitlines())
        self.assertEqual(self.report("\ufeff" + typed), self.report(SQUARE))

    def test_a_group_may_have_any_name(self) -> None:
        mesh = (EXAMPLES / "meshes/lshape.msh").read_text()
        name = "äußerer Rand 1.5 " + "x" * 60
        (self.folder / "m.msh").write_bytes(mesh.replace('"boundary"', f'"{name}"').encode())
        problem = SQUARE.replace("shape = square", "file = m.msh")
        report = self.report(problem.replace("[boundary]", f"[boundary.{name}]"))
        self.assert_close(report["fluxes"][name], 3, 1e-8)

    def test_the_environment_names_the_problem(self) -> None:
        (self.folder / "p.ini").write_text(SQUARE)
        result = self.sumac("run", "-equation.source", "-1", "-log_view", SUMAC_CONFIG="p.ini")
        self.assertRegex(result.stdout, r"Integral: +-0\.035")
        self.assertIn("expressions", result.stdout)


class InParallel(CommandTest):
    def test_pictures_and_frames_can_be_made_smaller(self) -> None:
        for options, name in (("", "u.vtu"), ("time.step=1 time.end=1", "u_0001.vtu")):
            for key, mark in (("precision=Single", b'"Float32"'), ("compress=yes", b"compressor=")):
                self.report(SQUARE, f"{options} output.filename=u output.{key}")
                self.assertIn(mark, (self.folder / name).read_bytes())

    def test_adaptivity_keeps_a_quadratic_solution_and_the_balance(self) -> None:
        report = self.report(
            SQUARE + "[probes]\nInside = 0.3, 0.6\n",
            "equation.source=-4 boundary.value=x^2+y^2 boundary.xmax.type=robin "
            "boundary.xmax.coefficient=3 boundary.xmax.value=5+3*y^2 output.exact=x^2+y^2 "
            "adaptivity.cycles=2 output.filename=adapted",
        )
        self.assertGreater(report["n_cells"], 16)
        self.assertLess(report["l2_error"], 1e-8)
        self.assert_close(report["probes"]["inside"], 0.45, 1e-7)
        self.assert_close(report["fluxes"]["xmax"], -2, 1e-7)
        self.assert_close(sum(report["fluxes"].values()), -4, 1e-7)

    def test_a_picture_has_the_flux_at_each_point(self) -> None:
        self.report(
            SQUARE,
            "equation.diffusivity=1+y+u equation.source=-4 boundary.value=2*x output.filename=flux",
        )
        points, fluxes = (point_data(self.folder / "flux.vtu", name) for name in ("points", "flux"))
        self.assertEqual(len(points), 81)
        for (x, y, _), flux in zip(points, fluxes, strict=True):
            self.assert_close(flux, [-2 * (1 + y + 2 * x), 0, 0], absolute=1e-7)

    def test_a_series_lists_its_files(self) -> None:
        self.report(SQUARE, "time.step=0.1 time.end=0.5 output.every=2 output.filename=heat")
        listed = [e.attrib for e in ElementTree.parse(self.folder / "heat.pvd").iter("DataSet")]
        self.assert_close([float(entry["timestep"]) for entry in listed], [0, 0.2, 0.4, 0.5])
        self.assertEqual(
            {path.name for path in self.folder.iterdir()},
            {"p.ini", "report.json", "heat.pvd", *(entry["file"] for entry in listed)},
        )

    def test_a_potential_shifts_the_eigenvalues_on_any_grid(self) -> None:
        report = self.report(
            SQUARE,
            f"element.degree=3 mesh.refinements=3 equation.reaction=-30*u eigen.count=3 "
            f"eigen.grid=1x{RANKS} output.filename=modes",
        )
        self.assert_close(report["eigenvalues"], [n * pi**2 - 30 for n in (2, 5, 5)], 1e-5)
        self.assertIn(b'Name="mode_3"', (self.folder / "modes.vtu").read_bytes())

    def test_the_log_has_a_row_for_each_part_of_a_run(self) -> None:
        problem = EXAMPLES / "problems/bracket_degree3.ini"
        options = "-element.degree 2 -mesh.refinements 1 -output.filename bracket -log_view"
        log = self.sumac("run", problem, *options.split()).stdout
        for row in ("read mesh", "refine", "numbering", "CG", "norms", "fluxes", "output"):
            self.assertRegex(log, rf"(?m)^  {row} +\d")
        self.assertRegex(log, r"(?m)^    Multigrid +\d")

    @unittest.skipIf(RANKS != "1", "The launcher hides the terminal.")
    def test_a_terminal_shows_the_steps_of_set_up(self) -> None:
        (self.folder / "p.ini").write_text(SQUARE)
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = [os.environ["SUMAC"], "run", "p.ini"]
        subprocess.run(command, cwd=self.folder, stdout=terminal, stderr=terminal, check=True)
        shown = os.read(screen, 4096).decode()
        self.assertRegex(shown, r"(?s)Making the mesh.*Numbering.*Setting up the solver")

    def test_mesh_measures_the_groups(self) -> None:
        result = self.sumac("mesh", EXAMPLES / "meshes/plate_with_hole.msh", "--json")
        mesh = json.loads(result.stdout)
        self.assertEqual((mesh["dim"], mesh["n_cells"]), (2, 272))
        groups = {g["name"]: g["measure"] for g in mesh["boundaries"] + mesh["materials"]}
        self.assert_close([groups[name] for name in ("left", "walls", "copper")], [1, 4, 0.8])
        self.assert_close(groups["steel"] + groups["copper"], mesh["volume"])


class Adaptivity(CommandTest):
    def test_cells_without_jumps_are_all_refined(self) -> None:
        for options, cells in (
            ("", [1, 4]),
            ("element.degree=1 mesh.cells=3,1", [3, 12]),
            ("mesh.cells=3,3 equation.source=0 boundary.value=7", [9, 36]),
        ):
            report = self.report(SQUARE, f"mesh.refinements=0 adaptivity.cycles=1 {options}")
            self.assertEqual([cycle["n_cells"] for cycle in report["cycles"]], cells)

    def test_a_constant_on_a_fine_mesh_ends_it(self) -> None:
        options = "mesh.refinements=5 equation.source=0 boundary.value=7 adaptivity.cycles=50"
        self.assertEqual(self.report(SQUARE, options)["n_cells"], 4096)

    def test_it_follows_the_first_mode_that_is_no_constant(self) -> None:
        problem = f"[mesh]\nfile = {EXAMPLES / 'meshes/lshape.msh'}\n[equation]\ntype = diffusion\n"
        options = "eigen.count=2 adaptivity.cycles=5 equation.reaction="
        free, shifted = (self.report(problem, options + term) for term in ("0", "3*u"))
        self.assertEqual(free["n_cells"], shifted["n_cells"])
        # From Dauge's benchmark of the Maxwell eigenvalues on the L-shaped domain.
        first, last = (free["cycles"][i]["eigenvalues"][1] - 1.47562182408 for i in (0, -1))
        self.assertLess(last, first / 20)
        self.assertLess(free["n_cells"], 100)

    def test_it_passes_over_rigid_motions(self) -> None:
        problem = FREE + "type = elasticity\nyoungs_modulus = 4\ndensity = 2\n"
        report = self.report(problem, "mesh.refinements=1 eigen.count=3 adaptivity.cycles=2")
        self.assertEqual(report["n_cells"], 64)

    def test_it_stops_at_the_limit_of_refinement(self) -> None:
        corner = "equation.source=0 element.degree=1 adaptivity.cycles=60 output.filename=u "
        for options, picture, most_cycles in (
            ("boundary.value=x+y>0", "u.vtu", 30),
            ("boundary.value=x+y>0 time.step=1 time.end=1", "u.pvd", 30),
            ("boundary.value=x+y>1e9 mesh.lower=1e9,0 mesh.upper=1e9+1,1", "u.vtu", 12),
        ):
            with self.subTest(options):
                result = self.run_problem(SQUARE, corner + options)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertRegex(result.stdout, rf"(?s)limit of refinement.*Integral.*{picture}")
                report = json.loads((self.folder / "report.json").read_text())
                self.assertLessEqual(len(report["cycles"]), most_cycles)
                self.assertTrue((self.folder / picture).exists())


if __name__ == "__main__":
    unittest.main()
