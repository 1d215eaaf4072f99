"""Rescales problems over 40 orders of magnitude, and expects the same answers and iterations.

Each problem is written with the constants L, K and A for its length, its coefficient and the
amplitude of its solution. DRAWS in the environment sets how many random units each one gets.
"""

import os
import random
import unittest
from collections.abc import Callable
from typing import Any

from command import EXAMPLES, CommandTest
from hard_cases import look_up

DRAWS = int(os.environ.get("DRAWS", "4"))
EXTREMES = [(1e-9, 1e-20, 1e-9), (1e-20, 1e20, 1e-20), (1e20, 1e20, 1e20)]

# The powers of L, K and A in the unit of each number of a report.
Powers = dict[str, tuple[float, float, float]]

BOX = """
[mesh]
shape = cube
upper = L, L, L
refinements = 2
"""
SQUARE = """
[mesh]
shape = square
upper = L, L
refinements = 4
"""
FILE = """
[mesh]
file = scaled.msh
"""
DIFFUSION = """
[equation]
type = diffusion
diffusivity = K * exp(2 * x / L)
reaction = 5 * K / L^2 * u
source = K * A / L^2
[boundary.xmin]
type = dirichlet
value = A * (1 + y / L)
[boundary.xmax]
type = robin
coefficient = 3 * K / L * (1 + y / L)
value = K * A / L
[boundary.zmin]
type = periodic
partner = zmax
[probes]
p = 0.3 * L, 0.6 * L, L
"""
DIFFUSION_POWERS: Powers = {
    "probes.p": (0, 0, 1),
    "l2_norm": (1.5, 0, 1),
    "h1_seminorm": (0.5, 0, 1),
    "fluxes.xmin": (1, 1, 1),
    "fluxes.xmax": (1, 1, 1),
}
NONLINEAR = """
[equation]
type = diffusion
diffusivity = K * (1 + (u / A)^2)
reaction = 10 * K / (L * A)^2 * u^3
source = 20 * K * A / L^2
[boundary.xmin]
type = dirichlet
value = A
[boundary.xmax]
type = neumann
value = -K / (L * A^3) * u^4
[probes]
p = 0.7 * L, 0.5 * L
"""
PLANE_POWERS: Powers = {"probes.p": (0, 0, 1), "l2_norm": (1, 0, 1), "fluxes.xmin": (0, 1, 1)}
HEAT = """
[equation]
type = diffusion
diffusivity = K
[boundary.xmin]
type = dirichlet
value = A
[probes]
p = 0.1 * L, 0.5 * L
"""
TIME = """
[time]
initial = A * cos(x / L)
end = 0.02 * L^2 / K
step = 0.01 * L^2 / K
"""


def scaled_mesh(name: str, length: float) -> str:
    """A Gmsh 4.1 file of the examples. Within $Nodes, only coordinates come three to a line."""
    head, rest = (EXAMPLES / "meshes" / name).read_text().split("$Nodes\n")
    nodes, tail = rest.split("$EndNodes\n")
    lines = [
        " ".join(repr(length * float(x)) for x in line.split()) if len(line.split()) == 3 else line
        for line in nodes.splitlines()
    ]
    return head + "\n".join(["$Nodes", *lines, "$EndNodes\n"]) + tail


class Units(CommandTest):
    def check(
        self,
        problem: str,
        powers: Powers,
        options: str = "",
        mesh: Callable[[float], str] | None = None,
    ) -> None:
        def solve(length: float, coefficient: float, amplitude: float) -> tuple[list[float], Any]:
            if mesh:
                (self.folder / "scaled.msh").write_text(mesh(length))
            constants = f"[constants]\nL = {length}\nK = {coefficient}\nA = {amplitude}\n"
            report = self.report(constants + problem, options)
            answer = [
                look_up(report, path) / (length**a * coefficient**b * amplitude**c)
                for path, (a, b, c) in powers.items()
            ]
            return answer, report

        expected, plain = solve(1, 1, 1)
        generator = random.Random(self.id().split(".")[-1])
        drawn = [tuple(10 ** generator.uniform(-20, 20) for _ in "LKA") for _ in range(DRAWS)]
        for units in EXTREMES + drawn:
            with self.subTest("L = {:.1e}, K = {:.1e}, A = {:.1e}".format(*units)):
                answer, report = solve(*units)
                self.assert_close(answer, expected, 1e-6)
                for count in "linear_iterations", "newton_iterations", "n_steps":
                    # Under step control, the count is a total over a hundred solves.
                    slack = max(2, plain.get(count, 0) // 100)
                    self.assertAlmostEqual(report.get(count, 0), plain.get(count, 0), delta=slack)
                self.assertEqual(report["n_dofs"], plain["n_dofs"])
                self.assertEqual(report.get("warnings"), plain.get("warnings"))

    def test_diffusion(self) -> None:
        self.check(BOX + DIFFUSION, DIFFUSION_POWERS)

    def test_direct_solver(self) -> None:
        self.check(BOX + DIFFUSION, DIFFUSION_POWERS, "solver.method=direct")

    def test_flat_cells(self) -> None:
        self.check(BOX + DIFFUSION, DIFFUSION_POWERS, "mesh.upper=L,20*L,L solver.method=cg")

    def test_adaptivity_on_a_mesh_from_a_file(self) -> None:
        problem = """
            [equation]
            type = diffusion
            diffusivity = K
            source = K * A / L^2
            [material.copper]
            diffusivity = 8 * K
            [boundary.hole]
            type = dirichlet
            [adaptivity]
            cycles = 2
            """
        self.check(
            FILE + problem,
            {"l2_norm": (1, 0, 1), "fluxes.hole": (0, 1, 1)},
            mesh=lambda length: scaled_mesh("plate_with_hole.msh", length),
        )

    def test_elasticity(self) -> None:
        problem = """
            [equation]
            type = elasticity
            youngs_modulus = K
            poisson_ratio = 0.3
            source_z = -K * A / L^2
            [boundary.clamp]
            type = dirichlet
            [boundary.load]
            type = traction
            value_y = K * A / L
            [probes]
            tip = 2 * L, 0.5 * L, 0.2 * L
            """
        self.check(
            FILE + problem,
            {"probes.tip.2": (0, 0, 1), "compliance": (1, 1, 2), "forces.clamp.1": (1, 1, 1)},
            mesh=lambda length: scaled_mesh("bracket.msh", length),
        )

    def test_nonlinear(self) -> None:
        self.check(SQUARE + NONLINEAR, PLANE_POWERS)

    def test_transient(self) -> None:
        self.check(SQUARE + HEAT + TIME, PLANE_POWERS)

    def test_nonlinear_transient(self) -> None:
        self.check(SQUARE + NONLINEAR + TIME, PLANE_POWERS, "time.scheme=backward-euler")

    def test_step_control(self) -> None:
        options = "mesh.refinements=2 time.scheme=dormand-prince time.tolerance=1e-7"
        self.check(SQUARE + HEAT + TIME, {"probes.p": (0, 0, 1)}, options)

    def test_eigenvalues(self) -> None:
        problem = """
            [equation]
            type = diffusion
            diffusivity = K
            reaction = 50 * K / L^4 * (x^2 + 2 * y^2) * u
            [boundary]
            type = dirichlet
            [eigen]
            count = 2
            """
        self.check(BOX + problem, {"eigenvalues.0": (-2, 1, 0), "eigenvalues.1": (-2, 1, 0)})

    def test_vibrations_of_a_free_body(self) -> None:
        problem = """
            [equation]
            type = elasticity
            youngs_modulus = K
            density = A
            [eigen]
            count = 4
            """
        self.check(SQUARE + problem, {"eigenvalues.3": (-2, 1, -1)}, "mesh.upper=2*L,L")


if __name__ == "__main__":
    unittest.main()
