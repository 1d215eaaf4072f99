"""Nonlinear and transient problems that trip Newton's method or a time stepper up."""

import re
import unittest
from math import exp, log, pi, sqrt

from command import CommandTest

# A plate with no flux through its walls.
PLATE = """\
[mesh]
shape = square
refinements = 3
[equation]
type = diffusion
[probes]
p = 0.5, 0.5
"""

ONE_STEP = "time.scheme=backward-euler time.step=1 time.end=1 "
DECAY = "boundary.type=dirichlet time.initial=sin(pi*x)*sin(pi*y) time.end=0.02 "
PULSE = (
    "mesh.refinements=0 equation.diffusivity=1e-3 equation.source=(t>5&&t<=5.2)*{} "
    "time.end=10 time.step=0.1 time.scheme=dormand-prince time.tolerance=1e-7 "
)


def held(left: float, right: float) -> str:
    return "".join(
        f"boundary.{side}.type=dirichlet boundary.{side}.value={value} "
        for side, value in (("xmin", left), ("xmax", right))
    )


def stiff_walls(coefficient: float, left: float, right: float) -> str:
    return "".join(
        f"boundary.{side}.type=robin boundary.{side}.coefficient={coefficient} "
        f"boundary.{side}.value={coefficient * value} "
        for side, value in (("xmin", left), ("xmax", right))
    )


class PlateTest(CommandTest):
    def assert_middle(self, options: str, expected: float, tolerance: float = 1e-6) -> None:
        with self.subTest(options):
            self.assert_close(self.report(PLATE, options)["probes"]["p"], expected, tolerance)

    def assert_fails(self, options: str, code: int, pattern: str) -> str:
        result = self.run_problem(PLATE, options)
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        self.assertRegex(result.stderr, pattern)
        return result.stderr


class Steady(PlateTest):
    # The integral of the diffusivity over u is linear in x.
    def test_steep_diffusivities_need_no_guess(self) -> None:
        self.assert_middle(held(1000, 300) + "equation.diffusivity=400/u", sqrt(3e5))
        self.assert_middle(held(1000, 10) + "equation.diffusivity=u^3", 0.5e12**0.25, 1e-3)
        self.assert_middle(
            held(1, 0) + "equation.diffusivity=exp(10*u)", log((exp(10) + 1) / 2) / 10, 3e-3
        )

    def test_continuation_takes_over_from_a_poor_or_singular_guess(self) -> None:
        self.assert_middle(
            held(1, 0) + "equation.diffusivity=exp(5*u) solver.guess=0",
            log((exp(5) + 1) / 2) / 5,
            1e-4,
        )
        self.assert_middle(held(0, 0) + "equation.diffusivity=u equation.source=8", sqrt(2))
        self.assert_middle("equation.reaction=u^4 equation.source=16", 2)

    def test_a_far_guess_or_a_stiff_wall_does_not_end_the_solve_early(self) -> None:
        self.assert_middle("equation.reaction=u^4 equation.source=16 solver.guess=1e7", 2)
        for coefficient, preconditioner in ((1e20, "multigrid"), (1e20, "jacobi"), (1e12, "none")):
            self.assert_middle(
                stiff_walls(coefficient, 400, 300)
                + f"equation.diffusivity=1+u/100 solver.preconditioner={preconditioner}",
                sqrt((500**2 + 400**2) / 2) - 100,
            )

    def test_the_root_beyond_the_pole_of_a_rate_is_not_taken(self) -> None:
        report = self.report(PLATE, held(1, 1) + "equation.reaction=30*u/(0.05+u)")
        self.assertGreater(report["probes"]["p"], 0)
        self.assertLess(report["probes"]["p"], 0.01)

    def test_a_convective_wall_gives_the_guess(self) -> None:
        wall = "boundary.xmin.type=robin boundary.xmin.coefficient=10 boundary.xmin.value=3000 "
        # The wall is at 310, and 400 log(u) is a parabola.
        data = "equation.diffusivity=400/u equation.source=100"
        self.assert_middle(wall + data, 310 * exp(37.5 / 400))

    def test_a_population_stays_positive(self) -> None:
        fisher = (
            "boundary.xmin.type=dirichlet boundary.xmin.value=0.1 equation.reaction=-20*u*(1-u)"
        )
        self.assert_middle(fisher, self.report(PLATE, fisher + " solver.guess=1")["probes"]["p"])

    def test_units_do_not_matter(self) -> None:
        for unit in (1e-200, 1e200):
            self.assert_middle(
                held(0, 0) + f"equation.diffusivity=1+u/{unit} equation.source=12*{unit}", unit
            )

    def test_a_failure_names_the_guess(self) -> None:
        small = held(0, 0) + "mesh.refinements=1 "
        self.assert_fails(small + "equation.source=4*exp(u)", 3, "Continuation failed.* guess in")
        self.assert_fails(small + "equation.diffusivity=1/u equation.source=1", 2, " guess in")
        self.assert_fails(
            small + "equation.source=3*exp(u) solver.max_newton_iterations=2", 3, "limit.* guess in"
        )


class InTime(PlateTest):
    def test_a_stiff_implicit_step_is_taken_whole(self) -> None:
        for initial in (3 + exp(3), 5 + exp(5)):
            report = self.report(
                PLATE, ONE_STEP + f"equation.reaction=exp(u) time.initial={initial}"
            )
            self.assert_close(report["probes"]["p"] + exp(report["probes"]["p"]), initial, 1e-8)
        report = self.report(PLATE, ONE_STEP + held(1, 0) + "equation.diffusivity=exp(5*u)")
        self.assertEqual(report["n_steps"], 1)
        self.assert_close(report["probes"]["p"], log((exp(5) + 1) / 2) / 5, 3e-3)

    def test_stiff_walls_lead_to_the_steady_state(self) -> None:
        options = stiff_walls(1e14, 400, 300) + "time.end=5 time.step=0.25 "
        self.assert_middle(options, 350)
        self.assert_middle(options + "solver.preconditioner=jacobi", 350)
        self.assert_middle(
            options + "equation.diffusivity=1+u/100", sqrt((500**2 + 400**2) / 2) - 100
        )

    def test_a_solution_may_decay_below_the_range_of_numbers(self) -> None:
        options = held(0, 0) + "time.initial=1e-280 time.step=1 time.end=60 mesh.refinements=1 "
        for reaction in ("u", "u^3"):
            report = self.report(PLATE, options + f"equation.reaction={reaction}")
            self.assertEqual(report["n_steps"], 60)
            self.assertLess(abs(report["probes"]["p"]), 1e-290)

    def test_step_control_meets_a_pulse_in_any_unit(self) -> None:
        self.assert_middle(PULSE.format(1e-20) + "time.initial=1e-20", 1.2e-20, 1e-4)
        self.assert_middle(PULSE.format(1e-20) + "time.absolute_tolerance=1e-27", 2e-21, 1e-3)
        self.assert_middle(PULSE.format(1) + "time.initial=1e-20", 0.2, 1e-3)

    def test_an_unstable_step_is_refused_with_a_step_that_works(self) -> None:
        for scheme in ("forward-euler", "rk4", "theta time.theta=0.25"):
            options = DECAY + f"time.scheme={scheme} "
            message = self.assert_fails(options + "time.step=0.001", 2, "stability limit")
            step = re.findall(r"Set step = ([^,]+),", message)[0]
            self.assert_middle(options + f"time.step={step}", exp(-0.04 * pi**2), 3e-3)

    def test_an_insulated_chip_keeps_its_heat(self) -> None:
        chip = "mesh.upper=1e-6,1e-6 probes.p=0,0 equation.diffusivity=1e-4 time.initial=300+x*1e6 "
        self.assert_middle(chip + "time.end=3600 time.step=300", 300.5, 1e-6)

    def test_a_false_root_of_a_long_step_is_refused(self) -> None:
        logistic = "equation.reaction=-10*u*(1-u) time.initial=0.01 time.end=3 "
        logistic += "time.scheme=backward-euler "
        self.assert_fails(logistic + "time.step=0.25", 3, "false root.*step = 0.0[45]")
        self.assert_middle(logistic + "time.step=0.05", 1)

    def test_an_unstable_last_step_fails(self) -> None:
        jump = "equation.diffusivity=t<0.0092?1:300 time.initial=1 boundary.type=dirichlet "
        steps = "mesh.refinements=2 time.end=0.01 time.step=0.001 time.scheme=rk4"
        self.assert_fails(jump + steps, 3, "stability limit")

    def test_a_run_that_becomes_unstable_stops(self) -> None:
        options = DECAY + "time.scheme=rk4 time.step=2e-4 equation.diffusivity=1+300*t"
        self.assert_fails(options, 3, "stability limit")


if __name__ == "__main__":
    unittest.main()
