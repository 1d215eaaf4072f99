"""Capacity, elasticity in time, and pressure, against exact solutions."""

import math
import unittest

from command import CommandTest

# u = t x
WARMING = """\
[mesh]
shape = square
refinements = 1
[equation]
type = diffusion
capacity = 1 + x
source = (1 + x) * x
[boundary]
type = dirichlet
value = t * x
[time]
end = 0.5
step = 0.1
[output]
exact = t * x
"""

# A standing wave in a rod, with a speed of 2.
ROD = """\
[mesh]
shape = square
cells = 6, 1
[element]
degree = 3
[equation]
type = elasticity
youngs_modulus = 12
density = 3
[boundary.xmin]
type = dirichlet
[boundary.xmax]
type = dirichlet
[time]
end = 0.4
step = 0.004
initial_x = sin(pi * x)
initial_velocity_x = 2 * pi * sin(pi * x)
[output]
exact_x = (cos(2 * pi * t) + sin(2 * pi * t)) * sin(pi * x)
"""

FALLING = """\
[mesh]
shape = cube
cells = 2, 1, 1
[equation]
type = elasticity
youngs_modulus = 1
poisson_ratio = 0.3
density = 1 + x
source_z = -10 * (1 + x)
[time]
end = 0.5
step = 0.02
initial_velocity_y = 2
[probes]
p = 0.3, 0.4, 0.5
"""

SQUEEZED = """\
[mesh]
shape = cube
upper = 1, 2, 3
[equation]
type = elasticity
youngs_modulus = 100
poisson_ratio = 0.25
[boundary]
type = pressure
value = 4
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
[probes]
corner = 1, 2, 3
"""

SCHEMES = ("generalized-alpha", "leapfrog")


class Capacity(CommandTest):
    def test_it_may_vary_in_space(self) -> None:
        nonlinear = "equation.diffusivity=1+u^2 equation.source=(1+x)*x-2*u*t^2"
        for options in ("", nonlinear, "time.scheme=rk4 time.step=0.002"):
            with self.subTest(options):
                report = self.report(WARMING, options)
                self.assertLess(report["l2_error"], 1e-9)
        # All of the source goes into warming.
        self.assert_close(self.report(WARMING)["net_source"], 0, absolute=1e-8)

    def test_it_divides_the_rates_of_decay(self) -> None:
        steady = WARMING.split("[time]")[0].replace("t * x", "0") + "[eigen]\ncount = 1\n"
        options = "mesh.refinements=3 element.degree=3 equation.reaction=3*u equation.capacity=4"
        report = self.report(steady, options)
        self.assert_close(report["eigenvalues"], [(2 * math.pi**2 + 3) / 4], 1e-7)

    def test_refusals(self) -> None:
        for value, message in (
            ("1+u", "x, y and z only"),
            ("1+t", "x, y and z only"),
            ("x-0.5", "must be positive"),
        ):
            result = self.run_problem(WARMING, f"equation.capacity={value}")
            self.assertEqual(result.returncode, 2)
            self.assertIn(message, result.stderr)


class Elastodynamics(CommandTest):
    def test_both_schemes_have_order_two(self) -> None:
        for scheme in SCHEMES:
            with self.subTest(scheme):
                options = f"time.scheme={scheme} mesh.cells=16,1 time.step="
                coarse, fine = (self.report(ROD, options + h)["l2_error"] for h in ("4e-3", "2e-3"))
                self.assertLess(coarse, 1e-3)
                self.assert_close(coarse / fine, 4, 0.1)

    def test_a_free_body_falls_whatever_its_density(self) -> None:
        for scheme in SCHEMES:
            with self.subTest(scheme):
                report = self.report(FALLING, f"time.scheme={scheme}")
                self.assert_close(report["probes"]["p"], [0, 1, -1.25], absolute=1e-7)
                self.assert_close(report["net_source"], [0, 0, 0], absolute=1e-6)

    def test_damping_leaves_the_static_answer_to_a_sudden_load(self) -> None:
        still = "time.initial_x=0 time.initial_velocity_x=0 time.step=100 time.end=1000"
        options = f"{still} equation.source_x=96 probes.p=0.5,0 time.spectral_radius=0"
        self.assert_close(self.report(ROD, options)["probes"]["p"][0], 1, 1e-6)

    def test_a_wall_overrules_the_initial_velocity(self) -> None:
        start = "time.initial_x=0 time.end=0.02 time.initial_velocity_x="
        everywhere, inside = (self.report(ROD, start + v) for v in ("1", "(x>0)*(x<1)"))
        self.assert_close(everywhere["integral"][0], inside["integral"][0])

    def test_the_forces_on_the_walls_balance_the_inertia(self) -> None:
        for scheme in SCHEMES:
            with self.subTest(scheme):
                forces = self.report(ROD, f"time.scheme={scheme}")["forces"]
                amplitude = math.cos(0.8 * math.pi) + math.sin(0.8 * math.pi)
                for wall in ("xmin", "xmax"):
                    self.assert_close(forces[wall][0], -12 * math.pi * amplitude, 5e-3)

    def test_refusals(self) -> None:
        for problem, options, message in (
            (ROD, "time.scheme=leapfrog time.step=0.1", "generalized-alpha"),
            (ROD, "time.scheme=sdirk2", "leapfrog"),
            (ROD, "time.spectral_radius=2", "from 0 to 1"),
            (ROD, "time.initial=1", "initial_x"),
            (ROD, "time.initial_velocity_z=1", "2D"),
            (ROD.replace("density = 3\n", ""), "", "density"),
            (WARMING, "time.scheme=leapfrog", "sdirk2"),
        ):
            with self.subTest(options):
                result = self.run_problem(problem, options)
                self.assertEqual(result.returncode, 2)
                self.assertIn(message, result.stderr)


class Pressure(CommandTest):
    def test_it_squeezes_a_block_evenly(self) -> None:
        report = self.report(SQUEEZED)
        strain = -4 * (1 - 2 * 0.25) / 100
        self.assert_close(report["probes"]["corner"], [strain, 2 * strain, 3 * strain], 1e-8)
        self.assert_close(report["forces"]["xmax"], [-24, 0, 0], absolute=1e-9)
        self.assert_close(report["forces"]["zmin"], [0, 0, 8], absolute=1e-7)

    def test_it_takes_one_value(self) -> None:
        result = self.run_problem(SQUEEZED, "boundary.value_x=1")
        self.assertEqual(result.returncode, 2)
        self.assertIn("value_x", result.stderr)


if __name__ == "__main__":
    unittest.main()
