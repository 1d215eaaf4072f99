"""Stokes and Navier-Stokes flow, steady and in time."""

import csv
import unittest
from math import exp, log2, pi
from typing import Any

from bad_input import RefusalTest
from command import DATA
from resumable import numbers_in, times_of
from simplex_box import SimplexBox
from solutions import point_data

# u = 4 y (1 - y), and p = 8 viscosity (2 - x).
CHANNEL = """\
[mesh]
shape = square
upper = 2, 1
cells = 4, 2
[equation]
type = stokes
viscosity = 0.1
[boundary.xmin]
type = dirichlet
value_x = 4*y*(1 - y)
[boundary.xmax]
type = outflow
[boundary]
type = dirichlet
[probes]
p = 0.5, 0.25
"""
CLOSED = "boundary.xmax.type=dirichlet "
INFLOW = "boundary.xmin.value_x="
NAVIER_STOKES = "equation.type=navier-stokes "

CAVITY = """\
[constants]
size = 1
speed = 1
rho = 1
[mesh]
shape = square
upper = size, size
refinements = 3
[equation]
type = navier-stokes
viscosity = rho*speed*size/50
density = rho
[boundary]
type = dirichlet
[boundary.ymax]
type = dirichlet
value_x = speed
[probes]
p = 0.3*size, 0.8*size
"""

# The vortices of Taylor and Green, on a square whose walls move with them.
VORTICES = """\
[constants]
decay = exp(-t)
u_x = sin(x)*cos(y)*decay
u_y = -cos(x)*sin(y)*decay
[mesh]
shape = square
lower = 0.5, 0
upper = 2.5, 2
refinements = 2
[element]
degree = 4
[equation]
type = navier-stokes
viscosity = 1
density = 2
[boundary]
type = dirichlet
value_x = u_x
value_y = u_y
[time]
end = 1
step = 1/8
initial_x = u_x
initial_y = u_y
[output]
exact_x = u_x
exact_y = u_y
exact_pressure = (cos(2*x) + cos(2*y))/2*decay^2
[probes]
p = 1, 0.5
"""


class FlowTest(RefusalTest):
    def sound_report(self, problem: str, options: str = "") -> Any:
        report = self.report(problem, options)
        self.assertEqual(report["warnings"], [])
        return report

    def assert_balanced(self, report: Any) -> None:
        self.assertTrue(report["forces"])
        for c, forces in enumerate(zip(*report["forces"].values(), strict=True)):
            self.assert_close(-sum(forces), report["net_source"][c], absolute=1e-8)

    def table(self, name: str) -> tuple[list[str], list[list[float]]]:
        with (self.folder / name).open(newline="") as file:
            header, *rows = csv.reader(file)
        return header, [[float(field) for field in row] for row in rows]


class Steady(FlowTest):
    def test_a_parabolic_profile_leaves_unchanged(self) -> None:
        exact = "output.exact_x=4*y*(1-y) output.exact_pressure=0.8*(2-x) "
        for options in ("", NAVIER_STOKES + "element.degree=3", "solver.method=direct"):
            report = self.sound_report(CHANNEL, exact + options)
            self.assert_close(report["probes"]["p"], [0.75, 0, 1.2], absolute=1e-8)
            self.assertLess(report["l2_error"] + report["pressure_error"], 1e-8)
            self.assert_balanced(report)

    def test_it_does_in_3d_and_on_simplices_too(self) -> None:
        profile = "boundary.xmin.value_x=y*(1-y)+z^2/2 boundary.value_x=y*(1-y)+z^2/2 "
        profile += "probes.p=0.5,0.25,0.5 "
        SimplexBox((2, 2, 2), (2, 1, 1)).write_msh(self.folder / "box.msh")
        tetrahedra = CHANNEL.replace("shape = square\nupper = 2, 1\ncells = 4, 2", "file = box.msh")
        for problem, options in (
            (CHANNEL, "mesh.shape=cube mesh.upper=2,1,1 mesh.cells=2,2,2"),
            (tetrahedra, "mesh.simplices=keep element.degree=3 " + NAVIER_STOKES),
        ):
            report = self.sound_report(problem, profile + options)
            self.assert_close(report["probes"]["p"], [0.3125, 0, 0, 0.15], absolute=1e-8)

    def test_the_viscosity_of_an_outlet_may_vary(self) -> None:
        shear = "boundary.xmin.value_x=y boundary.value_x=y equation.viscosity=1+y"
        report = self.sound_report(CHANNEL, shear)
        self.assert_close(report["probes"]["p"], [0.25, 0, -1.5], absolute=1e-8)
        self.assert_close(report["forces"]["xmax"], [0, 1.5], absolute=1e-8)

    def test_a_force_drives_a_periodic_channel_with_a_slip_wall(self) -> None:
        problem = CHANNEL.replace("[boundary.xmax]\ntype = outflow\n", "").replace(
            "dirichlet\nvalue_x = 4*y*(1 - y)", "periodic\npartner = xmax"
        )
        slip = "boundary.ymax.type=dirichlet boundary.ymax.value_x=free "
        loads = "equation.source_x=0.2 equation.source_y=-4 equation.density=1+y "
        report = self.sound_report(problem, NAVIER_STOKES + slip + loads)
        # u = y (2 - y), and the pressure is hydrostatic, with a mean of zero.
        self.assert_close(report["probes"]["p"], [0.4375, 0, 1], absolute=1e-8)
        self.assert_close(report["forces"]["ymin"], [-0.4, 4], absolute=1e-8)
        self.assert_close(report["forces"]["ymax"], [0, 4], absolute=1e-8)
        self.assert_refused(problem, "boundary.value_x=free", "no wall holds the fluid")

    def test_a_boundary_without_a_section_has_no_traction(self) -> None:
        free = self.sound_report(CHANNEL, "boundary.xmax.type=traction")["probes"]["p"]
        pressed = self.sound_report(CHANNEL, "boundary.xmax.type=pressure boundary.xmax.value=5")
        self.assert_close(pressed["probes"]["p"], [*free[:2], free[2] + 5], absolute=1e-8)
        bare = CHANNEL.replace("[boundary.xmax]\ntype = outflow\n[boundary]", "[boundary.ymin]")
        wall = "boundary.ymax.type=dirichlet"
        self.assertIn('faces of "xmax", so they are open', self.run_problem(bare, wall).stdout)
        self.assert_close(self.report(bare, wall)["probes"]["p"], free, absolute=1e-8)

    def test_outlets_that_share_faces_count_once(self) -> None:
        mesh = f"[mesh]\nfile = {DATA / 'gmsh/2d_v41_bnd_two_groups.msh'}\n"
        problem = mesh + "[equation]\ntype = stokes\nviscosity = 1\n[boundary.left]\n"
        problem += "type = dirichlet\nvalue_x = y^2\n[boundary.walls]\ntype = outflow\n"
        twice = self.report(problem, "boundary.top.type=outflow")
        self.assert_close(twice["h1_seminorm"], self.report(problem)["h1_seminorm"], 1e-8)

    def test_lines_and_pictures_have_the_pressure(self) -> None:
        line = "line.a.from=0,0.5 line.a.to=2,0.5 line.a.points=3 line.a.file=a.csv "
        self.sound_report(CHANNEL, line + "output.filename=u")
        header, rows = self.table("a.csv")
        self.assertEqual(header, ["distance", "x", "y", "u_x", "u_y", "pressure"])
        self.assert_close(rows[1], [1, 1, 0.5, 1, 0, 0.8], absolute=1e-8)
        self.assert_close(max(point_data(self.folder / "u.vtu", "pressure"))[0], 1.6, 1e-7)
        self.assert_close(max(point_data(self.folder / "u.vtu", "u"))[0], 1, 1e-7)

    def test_the_units_make_no_difference(self) -> None:
        plain = self.sound_report(CAVITY)
        self.assert_balanced(plain)
        for size, speed, rho in ((1e-3, 0.05, 1e3), (1e6, 1e-9, 1e30)):
            options = f"constants.size={size} constants.speed={speed} constants.rho={rho}"
            report = self.sound_report(CAVITY, options)
            stress = rho * speed**2
            u, v, p = report["probes"]["p"]
            self.assert_close([u / speed, v / speed, p / stress], plain["probes"]["p"], 1e-7)
            drag = report["forces"]["ymax"][0] / stress / size
            self.assert_close(drag, plain["forces"]["ymax"][0], 1e-7)

    def test_water_rests_under_gravity(self) -> None:
        water = "equation.viscosity=1e-3 constants.rho=1e3 equation.source_y=-9810 "
        report = self.sound_report(CAVITY, water + "constants.speed=0 mesh.refinements=5")
        self.assert_close(report["probes"]["p"], [0, 0, -2943], absolute=1e-7)
        self.assertLess(report["newton_iterations"], 12)

    def test_adaptivity_goes_on_from_a_checkpoint(self) -> None:
        options = "mesh.refinements=2 adaptivity.cycles="
        whole = self.sound_report(CAVITY, options + "2")
        self.assertLess(whole["n_cells"], 16 * 16)
        self.sound_report(CAVITY, options + "1 checkpoint.file=run.h5")
        resumed = self.sound_report(CAVITY, options + "2 checkpoint.resume=run.h5")
        self.assert_close(numbers_in(resumed), numbers_in(whole), absolute=1e-7)

    def test_a_saved_solution_is_a_good_guess(self) -> None:
        first = self.sound_report(CAVITY, "constants.rho=1e3 checkpoint.file=run.h5")
        again = self.sound_report(CAVITY, "constants.rho=1e3 checkpoint.resume=run.h5")
        self.assert_close(again["probes"]["p"], first["probes"]["p"], 1e-8)
        self.assertLess(again["newton_iterations"], first["newton_iterations"] / 2)


class InTime(FlowTest):
    def test_vortices_decay_with_the_order_of_the_scheme(self) -> None:
        for options, order in (("time.scheme=backward-euler", 1), ("", 2)):
            coarse, fine = (
                self.sound_report(VORTICES, f"{options} time.step=1/{n}") for n in (4, 8)
            )
            self.assertAlmostEqual(log2(coarse["l2_error"] / fine["l2_error"]), order, delta=0.25)
            self.assertLess(fine["pressure_error"], 0.6 * coarse["pressure_error"])
            if order == 1:
                self.assert_balanced(fine)

    def test_periodic_vortices_need_no_wall(self) -> None:
        sides = "".join(f"[boundary.{d}min]\ntype = periodic\npartner = {d}max\n" for d in "xy")
        walls = "[boundary]\ntype = dirichlet\nvalue_x = u_x\nvalue_y = u_y\n"
        options = "mesh.lower=0,0 mesh.upper=2*pi,2*pi time.scheme=sdirk3 time.step=1/4"
        report = self.sound_report(VORTICES.replace(walls, sides), options)
        self.assert_close(report["l2_norm"], 2**0.5 * pi * exp(-1), 2e-3)

    def test_the_data_follows_the_time(self) -> None:
        # u = y whatever the viscosity is, and p = t (x - 2).
        shear = "boundary.xmin.value_x=y boundary.value_x=y time.initial_x=y "
        options = shear + "equation.viscosity=1+t*y time.end=1 time.step=0.5 "
        self.sound_report(CHANNEL, options + "output.history=h.csv output.filename=u")
        header, rows = self.table("h.csv")
        self.assertEqual(header, ["time", "p_x", "p_y", "p_pressure"])
        self.assert_close(rows, [[t, 0.25, 0, -1.5 * t] for t in (0, 0.5, 1)], absolute=1e-8)
        self.assertEqual(times_of(self.folder / "u.pvd"), [0, 0.5, 1])
        self.assert_close(min(point_data(self.folder / "u_0002.vtu", "pressure"))[0], -2, 1e-7)

    def test_a_resumed_run_has_the_same_bits(self) -> None:
        options = "element.degree=2 checkpoint.every=2 checkpoint.file=run.h5 output.history=h.csv "
        self.report(VORTICES, options + "time.end=0.5")
        whole = self.table("h.csv")
        self.report(VORTICES, options + "time.end=0.25")
        self.report(VORTICES, options + "time.end=0.5 checkpoint.resume=run.h5")
        self.assertEqual(self.table("h.csv"), whole)


class Refusals(FlowTest):
    def test_inflow_must_leave(self) -> None:
        self.assert_refused(
            CHANNEL, CLOSED, r'p.ini:\d+: .*net inflow of 0.666667.*0.666667 in through "xmin"'
        )
        outlet = CLOSED + "boundary.xmax.value_x="
        self.assert_refused(CHANNEL, outlet + "4.01*y*(1-y)", 'net outflow .* out through "xmax"')
        late = "4*y*(1-y)*(t<0.6) time.end=1 time.step=0.25"
        self.assert_refused(CHANNEL, outlet + late, "net inflow of 0.666667 at t = 0.75")

    def test_the_error_of_interpolation_may_leak(self) -> None:
        for profile in ("2/3", "pi/3*sin(pi*y)", "1.05*sin(pi*y)"):
            self.sound_report(CHANNEL, f"{CLOSED} boundary.xmax.value_x={profile}")
        # Only one corner of this lid moves.
        for options in ("", "equation.type=stokes", "time.end=1 time.step=1"):
            self.sound_report(CAVITY, "boundary.xmin.type=dirichlet " + options)

    def test_inflow_that_the_mesh_misses_must_leave_too(self) -> None:
        for inflow, flux in (
            ("(y>0.45)*(y<0.55)", r"0\.(1|0999)"),
            ("(y>0.3)*(y<0.32)", r"0\.0(2|199)"),
            ("4*y*(1-y)*(1+sin(40*y))/2", r"0\.33"),
        ):
            self.assert_refused(CHANNEL, CLOSED + INFLOW + inflow, "net inflow of " + flux)

    def test_balanced_jumps_are_solved(self) -> None:
        def warnings(low: float, high: float, options: str = "") -> Any:
            data = f"{INFLOW}(y>{low})*(y<{high}) boundary.xmax.value_x={high - low} "
            return self.report(CHANNEL, CLOSED + data + options)["warnings"]

        self.assertEqual(warnings(0.4, 0.6, "mesh.refinements=3"), [])
        warnings(0.2, 0.8)
        warnings(0.43, 0.57, "mesh.refinements=2")
        # No node is in this inlet.
        for options in ("", NAVIER_STOKES, "time.end=1 time.step=1"):
            (warning,) = warnings(0.3, 0.4, options)
            self.assertRegex(warning, "does not resolve .* flux of 0.1 .* Refine the mesh")

    def test_jumps_in_3d(self) -> None:
        SimplexBox((2, 2, 2), (2, 1, 1)).write_msh(self.folder / "box.msh")
        jet = f"{CLOSED} probes.p=1,0.5,0.5 {INFLOW}(y-0.4)^2+(z-0.45)^2<0.09 "
        for mesh in (
            "shape = cube\nupper = 2, 1, 1\ncells = 2, 2, 2",
            "file = box.msh\nsimplices = keep",
        ):
            problem = CHANNEL.replace("shape = square\nupper = 2, 1\ncells = 4, 2", mesh)
            self.report(problem, jet + "boundary.xmax.value_x=0.09*pi")
            self.assert_refused(problem, jet + "boundary.xmax.value_x=0.25", r"inflow of 0\.03")

    def test_a_separate_part_needs_an_outlet_of_its_own(self) -> None:
        nodes = [(x + shift, y) for shift in (0, 2) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        lines = ["*NODE", *(f"{i}, {x}, {y}" for i, (x, y) in enumerate(nodes, 1))]
        lines += ["*ELEMENT, TYPE=CPS4", "1, 1, 2, 3, 4", "2, 5, 6, 7, 8"]
        lines += ["*NSET, NSET=xmin", "1, 4", "*NSET, NSET=xmax", "6, 7"]
        (self.folder / "two.inp").write_text("\n".join(lines) + "\n")
        problem = CHANNEL.replace("shape = square\nupper = 2, 1\ncells = 4, 2", "file = two.inp")
        heavy = f"equation.viscosity=1e-3 equation.source_y=-9810 {INFLOW}0.04*y*(1-y)"
        for options, flux in (
            ("solver.tolerance=1e-4", "0.667"),
            (heavy, "0.00667"),
            (NAVIER_STOKES + "time.end=1 time.step=1", "0.667"),
            (CLOSED + "boundary.xmax.value_x=2/3", "0.667"),
        ):
            self.assert_refused(
                problem, "mesh.refinements=3 " + options, "separate part .* net flux of " + flux
            )
        # The closed part has a lid, and fluid enters and leaves the other one.
        lid = "boundary.xmin.value_x=0 boundary.xmin.value_y=1 boundary.value_x=x>1.5 "
        self.sound_report(problem, lid + "mesh.refinements=2")

    def test_what_a_flow_cannot_do(self) -> None:
        in_time = "time.end=1 time.step=1 time.scheme="
        for options, pattern in (
            ("element.degree=1", "degree from 2 to 4"),
            ("equation.viscosity=y-0.5", "must be positive"),
            ("equation.viscosity=1+u", "cannot depend on u"),
            ("boundary.xmax.value_x=1", 'takes no key "value_x"'),
            ("solver.method=cg", "indefinite"),
            ("solver.preconditioner=jacobi", "diagonal"),
            (in_time + "rk4", "no time derivative.*bdf2"),
            (in_time + "crank-nicolson", "no time derivative.*bdf2"),
            ("eigen.count=2", "no eigenproblem"),
        ):
            self.assert_refused(CHANNEL, options, pattern)
        self.assert_refused(CHANNEL.replace("viscosity = 0.1\n", ""), "", 'no "viscosity"')
        self.assert_refused(
            CAVITY, "equation.viscosity=1e-6 mesh.refinements=2", "share of 0.*too coarse", code=3
        )

    def test_only_convection_is_blamed_on_the_reynolds_number(self) -> None:
        for options in ("max_newton_iterations=1", "max_iterations=2 solver.preconditioner=none"):
            result = self.run_problem(CAVITY, "solver." + options)
            self.assertEqual(result.returncode, 3, result.stderr)
            self.assertNotIn("Reynolds", result.stderr)


if __name__ == "__main__":
    unittest.main()
