#!/usr/bin/python3
"""Solves the housing's problems with DOLFINx 0.5 and PETSc on one core, and prints a line of JSON.

It needs Debian's python3-dolfinx and python3-meshio.
"""

import argparse
import configparser
import contextlib
import importlib
import json
import math
import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import ufl
from dolfinx import fem, jit, la
from dolfinx import mesh as meshes
from mpi4py import MPI
from petsc4py import PETSc

COMPILER = {"cffi_extra_compile_args": ["-O3", "-march=native"]}
BOOMERAMG = {
    "pc_type": "hypre",
    "pc_hypre_type": "boomeramg",
    "pc_hypre_boomeramg_coarsen_type": "HMIS",
    "pc_hypre_boomeramg_interp_type": "ext+i",
    "pc_hypre_boomeramg_P_max": 4,
    "pc_hypre_boomeramg_agg_nl": 1,
    "pc_hypre_boomeramg_strong_threshold": 0.5,
}
GAMG = {"pc_type": "gamg", "mg_levels_ksp_type": "chebyshev", "mg_levels_pc_type": "jacobi"}

Result = dict[str, float | str]


class Clock:
    """The CPU time of this process, less that of the steps which the comparison leaves out."""

    def __init__(self) -> None:
        self.start_up = time.process_time()
        self.left_out = 0.0

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        start = time.process_time()
        yield
        self.left_out += time.process_time() - start

    def seconds(self) -> float:
        return time.process_time() - self.left_out


def read_mesh(path: Path, clock: Clock) -> Any:
    """Read a mesh. DOLFINx reorders cells for locality here, and DoFs when it makes a space."""
    # meshio prints to standard output, which is for our result alone.
    with clock.stopped(), contextlib.redirect_stdout(sys.stderr):
        file = importlib.import_module("meshio").read(path, file_format="gmsh")
        cells = file.get_cells_type("tetra").astype(np.int64)
    if len(cells) == 0:
        sys.exit(f"{path} has no tetrahedra of first order.")
    domain = ufl.Mesh(ufl.VectorElement("Lagrange", ufl.tetrahedron, 1))
    return meshes.create_mesh(MPI.COMM_SELF, cells, file.points, domain, meshes.GhostMode.none)


def function_space(mesh: Any, element: Any, clock: Clock) -> Any:
    with clock.stopped():  # The space then finds its element in the compiler's cache.
        jit.ffcx_jit(mesh.comm, element, jit_params=COMPILER)
    return fem.FunctionSpace(mesh, element, jit_params=COMPILER)


def compiled(form: Any, clock: Clock) -> Any:
    with clock.stopped():
        return fem.form(form, jit_params=COMPILER)


# The two groups of housing.geo, by their geometry.
def on_bolts(x: Any) -> Any:
    return np.isclose(np.hypot(np.abs(x[0]) - 45, x[1]), 6)


def on_bore(x: Any) -> Any:
    return np.isclose(np.hypot(x[0], x[2] - 45), 16)


def facets(mesh: Any, is_on_group: Callable[[Any], Any]) -> Any:
    found = meshes.locate_entities_boundary(mesh, 2, is_on_group)
    if len(found) == 0:
        sys.exit("This is not a mesh of housing.geo.")
    return np.sort(found)


def heat_forms(space: Any, problem: configparser.ConfigParser) -> tuple[Any, Any]:
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    source = problem.getfloat("equation", "source")
    return ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx, source * v * ufl.dx


def load_forms(space: Any, problem: configparser.ConfigParser) -> tuple[Any, Any]:
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    modulus = problem.getfloat("equation", "youngs_modulus")
    ratio = problem.getfloat("equation", "poisson_ratio")
    mu = modulus / (2 * (1 + ratio))
    lam = 2 * mu * ratio / (1 - 2 * ratio)
    stress = 2 * mu * ufl.sym(ufl.grad(u)) + lam * ufl.div(u) * ufl.Identity(3)

    bore = facets(space.mesh, on_bore)
    tags = meshes.meshtags(space.mesh, 2, bore, np.ones_like(bore))
    traction = [problem.getfloat("boundary.bore", f"value_{d}", fallback=0.0) for d in "xyz"]
    work = ufl.dot(ufl.as_vector(traction), v) * ufl.ds(1, subdomain_data=tags)
    return ufl.inner(stress, ufl.grad(v)) * ufl.dx, work


def rigid_body_modes(space: Any) -> Any:
    coordinates = la.create_petsc_vector(space.dofmap.index_map, 3)
    coordinates.setBlockSize(3)
    coordinates.array[:] = space.tabulate_dof_coordinates().ravel()
    return PETSc.NullSpace().createRigidBody(coordinates)


def solve(arguments: argparse.Namespace, clock: Clock) -> Result:
    """Solve housing_heat.ini or housing_load.ini. The keys are those of sumac's report."""
    problem = configparser.ConfigParser()
    problem.read_string(arguments.problem.read_text())
    is_elastic = problem.get("equation", "type") == "elasticity"
    mesh = read_mesh(arguments.mesh, clock)
    kind = ufl.VectorElement if is_elastic else ufl.FiniteElement
    space = function_space(mesh, kind("Lagrange", ufl.tetrahedron, arguments.degree), clock)
    forms = load_forms(space, problem) if is_elastic else heat_forms(space, problem)
    stiffness, load = (compiled(form, clock) for form in forms)

    fixed = fem.locate_dofs_topological(space, 2, facets(mesh, on_bolts))
    conditions = [fem.dirichletbc(np.zeros(3) if is_elastic else np.float64(0), fixed, space)]
    matrix = fem.petsc.assemble_matrix(stiffness, bcs=conditions)
    matrix.assemble()
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    if is_elastic:
        matrix.setNearNullSpace(rigid_body_modes(space))
    b = fem.petsc.assemble_vector(load)
    fem.petsc.set_bc(b, conditions)

    options = PETSc.Options()
    for name, value in (GAMG if is_elastic else BOOMERAMG).items():
        options[name] = value
    cg = PETSc.KSP().create(mesh.comm)
    cg.setType("cg")
    cg.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    cg.setTolerances(rtol=problem.getfloat("solver", "tolerance"))
    cg.setOperators(matrix)
    cg.setFromOptions()
    u = b.duplicate()
    cg.solve(b, u)
    if cg.getConvergedReason() <= 0:
        sys.exit(f"CG failed, with PETSc's reason {cg.getConvergedReason()}.")

    # With a constant source, the work of the load is a multiple of the integral of u.
    name = "compliance" if is_elastic else "integral"
    return {
        "n_dofs": u.getSize(),
        "linear_iterations": cg.getIterationNumber(),
        name: b.dot(u) / problem.getfloat("equation", "source", fallback=1.0),
        "seconds": clock.seconds(),
        "start_up_seconds": clock.start_up,
        "peak_bytes": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    }


def median_seconds(apply: Callable[[], object]) -> float:
    """Time one call in the way of source/bench/box.h."""

    def sample(n_calls: int) -> float:
        start = time.perf_counter()
        for _ in range(n_calls):
            apply()
        return (time.perf_counter() - start) / n_calls

    sample(1)
    n_calls = math.ceil(0.02 / sample(2))
    return sorted(sample(n_calls) for _ in range(7))[3]


def multiply(arguments: argparse.Namespace, clock: Clock) -> Result:
    """Time the product with the assembled Laplacian. The keys are those of `sumac bench`."""
    mesh = read_mesh(arguments.mesh, clock)
    # The checksum depends on the nodes, and sumac's are equally spaced.
    element = ufl.FiniteElement("Lagrange", ufl.tetrahedron, arguments.degree, variant="equispaced")
    space = function_space(mesh, element, clock)
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    laplace = compiled(ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx, clock)
    matrix = fem.petsc.assemble_matrix(laplace)
    matrix.assemble()

    lower, upper = mesh.geometry.x.min(axis=0), mesh.geometry.x.max(axis=0)
    x, y, z = ((space.tabulate_dof_coordinates() - lower) / (upper - lower)).T
    src, dst = matrix.createVecs()
    src.array[:] = np.sin(3 * x + 1) * np.cos(2 * y) * np.exp(z)
    seconds = median_seconds(lambda: matrix.mult(src, dst))
    return {
        "problem": "bp3",
        "degree": arguments.degree,
        "n_dofs": src.getSize(),
        "gdofs_per_second": 1e-9 * src.getSize() / seconds,
        "checksum": src.dot(dst),
    }


def main() -> None:
    clock = Clock()
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="command", required=True)
    run = actions.add_parser("run", help="solve a problem, as `sumac run` does")
    run.add_argument("problem", type=Path, help="housing_heat.ini or housing_load.ini")
    run.set_defaults(action=solve)
    bp3 = actions.add_parser("bp3", help="time the product with the assembled Laplacian")
    bp3.set_defaults(action=multiply)
    for action in (run, bp3):
        action.add_argument("--mesh", type=Path, required=True, help="a Gmsh file of tetrahedra")
        action.add_argument("--degree", type=int, required=True, choices=(1, 2, 3, 4))
    arguments = parser.parse_args()
    print(json.dumps(arguments.action(arguments, clock)))


if __name__ == "__main__":
    main()
