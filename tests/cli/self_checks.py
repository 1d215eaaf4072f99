"""The command's warnings, the fluxes through stiff walls, and eigenproblems that are hard."""

import json
import unittest
from math import pi

from command import CommandTest

PLATE = """\
[mesh]
shape = square
refinements = 4
[equation]
type = diffusion
"""

BEAM = """\
[mesh]
shape = square
upper = 10, 1
cells = 10, 1
[element]
degree = 1
[equation]
type = elasticity
youngs_modulus = 1
"""

CLAMP = "boundary.xmin.type=dirichlet "
CANTILEVER = CLAMP + "boundary.xmax.type=traction boundary.xmax.value_y=1 "


def held(group: str, value: object) -> str:
    return f"boundary.{group}.type=dirichlet boundary.{group}.value={value} "


def robin(group: str, coefficient: object, ambient: object) -> str:
    key = f"boundary.{group}"
    return (
        f"{key}.type=robin {key}.coefficient={coefficient} {key}.value=({coefficient})*({ambient}) "
    )


class Warnings(CommandTest):
    def assert_warns(self, problem: str, options: str, words: str) -> None:
        with self.subTest(options):
            result = self.run_problem(problem, options)
            self.assertEqual(result.returncode, 0, result.stderr)
            warnings = json.loads((self.folder / "report.json").read_text())["warnings"]
            self.assertRegex("\n".join(warnings), words)
            for warning in warnings:
                self.assertEqual(result.stdout.count(f"Warning: {warning}\n"), 1)

    def assert_sound(self, problem: str, options: str) -> None:
        with self.subTest(options):
            self.assertEqual(self.report(problem, options)["warnings"], [])

    def test_fluxes_that_do_not_balance(self) -> None:
        loose = "solver.tolerance=0.1 solver.preconditioner=jacobi "
        self.assert_warns(PLATE, loose + held("xmin", 1) + held("xmax", 0), "not balance")
        sink = "equation.reaction=x>0.5?1e16*(u-300):0 "
        self.assert_warns(PLATE, sink + held("xmin", 301), "not balance")

    def test_rounding_in_fluxes_that_balance_by_symmetry(self) -> None:
        electrodes = "equation.diffusivity=abs(x-0.5)<0.25?1e-6:5.8e7 "
        self.assert_warns(PLATE, electrodes + held("xmin", 10) + held("xmax", -10), "(?i)rounding")

    def test_an_offset_that_hides_the_variation(self) -> None:
        self.assert_warns(PLATE, held("xmin", "1e13") + held("xmax", "1e13+1"), "(?i)rounding")
        lump = "equation.diffusivity=1e3 equation.source=1e-12 "
        self.assert_warns(PLATE, lump + held("xmin", 300), "(?i)rounding")

    def test_a_level_that_nothing_holds(self) -> None:
        wave = "equation.source=cos(pi*x) "
        self.assert_warns(PLATE, wave + robin("ymin", 1e-13, 0), "nearly singular")
        self.assert_sound(PLATE, wave + robin("ymin", 1e-3, 0))

    def test_flows_may_cancel_or_vanish(self) -> None:
        for options in (
            "boundary.type=dirichlet boundary.value=300+sin(2*pi*x)",
            held("xmin", 293.15),
            held("xmin", 0) + "equation.reaction=u+u^3 solver.guess=1",
            robin("xmin", 5, 300) + robin("ymin", 1e3, 300) + "equation.reaction=u-300",
            held("xmin", 10) + held("xmax", 0) + "equation.diffusivity=x<0.5?1e4:1",
            held("xmin", 1) + held("xmax", 0) + "solver.tolerance=1e-5",
            "equation.source=1 time.end=1 time.step=0.5 time.scheme=crank-nicolson " + CLAMP,
        ):
            self.assert_sound(PLATE, options)
        self.assert_sound(BEAM, CLAMP + "boundary.xmin.value_x=-y boundary.xmin.value_y=2")

    def test_linear_cells_that_lock(self) -> None:
        self.assert_warns(BEAM, CANTILEVER, r"lock.* 3\d% .*shear")
        box = "mesh.shape=cube mesh.upper=10,1,1 mesh.cells=10,2,2 "
        self.assert_warns(
            BEAM, CANTILEVER + box + "equation.poisson_ratio=0.499", "lock.*volume.*mixed"
        )
        rubber = (
            "equation.poisson_ratio=0.499999 solver.preconditioner=jacobi solver.tolerance=1e-6"
        )
        self.assert_warns(BEAM, CANTILEVER + rubber, "lock.*volume")
        self.assert_warns(BEAM, "equation.density=1 eigen.count=4", "lock")

    def test_cells_that_do_not_lock(self) -> None:
        # One cell across is enough if cells are short, and rubber may stretch evenly.
        self.assert_sound(BEAM, CANTILEVER + "mesh.cells=60,1")
        self.assert_sound(BEAM, CANTILEVER + "element.degree=2")
        self.assert_sound(BEAM, "equation.density=1 eigen.count=3")
        self.assert_sound(
            BEAM,
            CLAMP + "boundary.xmin.value_y=free boundary.ymin.type=dirichlet "
            "boundary.ymin.value_x=free boundary.xmax.type=traction boundary.xmax.value_x=1 "
            "equation.poisson_ratio=0.4999",
        )


class StiffWalls(CommandTest):
    def fluxes(self, options: str) -> list[float]:
        report = self.report(PLATE, options + " solver.tolerance=1e-15")
        self.assertEqual(report["warnings"], [])
        return list(report["fluxes"].values())

    def test_each_of_two_walls_has_its_own_flux(self) -> None:
        for coefficient in (1, 1e4, 1e8, 1e12):
            flux = 100 / (1 + 1 / coefficient + 1 / (3 * coefficient))
            walls = robin("xmin", coefficient, 300) + robin("xmax", 3 * coefficient, 400)
            self.assert_close(self.fluxes(walls), [flux, -flux], 1e-7)

    def test_walls_that_touch_share_as_dirichlet_walls_do(self) -> None:
        source = "equation.source=100*(1+x) "
        expected = self.fluxes(source + "".join(held(g, 300) for g in ("xmin", "ymin", "xmax")))
        walls = robin("xmin", 1e10, 300) + robin("ymin", 1e12, 300) + held("xmax", 300)
        self.assert_close(self.fluxes(source + walls), expected, 1e-6)

    def test_a_wall_that_is_less_stiff_keeps_its_corners(self) -> None:
        walls = robin("xmin", 1e4, "300-1e-4") + held("ymin", "300+x") + held("xmax", 301)
        self.assert_close(self.fluxes(walls)[0], 1, 1e-7)

    def test_a_wall_may_be_stiff_in_part_with_hanging_nodes(self) -> None:
        wall = robin("xmin", "y<0.5?1e11:2", 300)
        options = "equation.source=100 mesh.refinements=2 adaptivity.cycles=2"
        self.assert_close(self.fluxes(wall + options), [100], 1e-6)


class Eigenvalues(CommandTest):
    def test_a_potential_takes_few_iterations(self) -> None:
        box = "mesh.lower=-8,-8 mesh.upper=8,8 eigen.count=3 element.degree=3 "
        for offset in (0, -1e3, 1e6):
            report = self.report(PLATE, box + f"equation.reaction=({offset}+x^2+y^2)*u")
            self.assert_close([v - offset for v in report["eigenvalues"]], [2, 4, 4], 1e-3)
            self.assertLess(report["linear_iterations"], 45)
            self.assertEqual(report["warnings"], [])

    def test_a_block_grows_to_hold_the_band_of_a_lattice(self) -> None:
        lattice = "mesh.lower=-3,-3 mesh.upper=3,3 equation.reaction=20*(cos(pi*x)+cos(pi*y))*u "
        report = self.report(PLATE, lattice + "eigen.count=4")
        self.assert_close(report["eigenvalues"][1], report["eigenvalues"][2])
        self.assertLess(report["linear_iterations"], 60)

    def test_a_residual_may_stall_above_the_tolerance(self) -> None:
        island = "equation.diffusivity=abs(x-0.5)<0.25&&abs(y-0.5)<0.25?1e8:1 "
        island += "boundary.type=dirichlet eigen.count=3 mesh.refinements=3 solver.tolerance="
        loose, tight = (self.report(PLATE, island + tolerance) for tolerance in ("1e-6", "1e-20"))
        self.assert_close(tight["eigenvalues"], loose["eigenvalues"], 1e-7)
        self.assertLess(tight["linear_iterations"], 100)

    def test_rounding_spoils_an_eigenvalue_that_is_nearly_zero(self) -> None:
        weak = "boundary.type=robin eigen.count=1 boundary.coefficient="
        self.assertRegex(self.report(PLATE, weak + "1e-12")["warnings"][0], "Rounding")
        self.assertEqual(self.report(PLATE, weak + "0")["warnings"], [])

    def test_stiff_walls_act_as_dirichlet_walls(self) -> None:
        report = self.report(PLATE, "boundary.type=robin boundary.coefficient=1e25 eigen.count=2")
        self.assert_close(report["eigenvalues"], [2 * pi**2, 5 * pi**2], 1e-4)
        self.assertEqual(report["warnings"], [])


if __name__ == "__main__":
    unittest.main()
