"""Checks `sumac bench --mesh` against the integrals that its checksums approximate."""

import array
import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# A box that is far from the unit cube, to which the checksum's function must be stretched.
LOWER = (100.0, -7.0, 3.0)
SIDES = (20.0, 50.0, 30.0)
# The function is sin(3 x + 1) cos(2 y) exp(z). These are the integrals from 0 to 1 of the square of
# each factor, and of the square of its derivative.
SQUARES = (1 / 2 - (math.sin(8) - math.sin(2)) / 12, 1 / 2 + math.sin(4) / 8, math.expm1(2) / 2)
SLOPES = (9 * (1 - SQUARES[0]), 4 * (1 - SQUARES[1]), SQUARES[2])
CELLS = {"keep": ("triangles", "tetrahedra"), "split": ("quadrilaterals", "hexahedra")}


def write_box(path: Path, dim: int) -> None:
    """Write the box as 2 triangles or 6 tetrahedra, one for each order of the axes."""
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(2**dim)]
    for corner in range(2**dim):
        x = (LOWER[d] + SIDES[d] * (corner >> d & 1) if d < dim else 0 for d in range(3))
        lines.append(" ".join(map(str, (1 + corner, *x))))
    lines += ["$EndNodes", "$Elements", str(math.factorial(dim))]
    for tag, steps in enumerate(itertools.permutations(2**d for d in range(dim)), 1):
        corners = itertools.accumulate(steps, initial=1)
        lines.append(" ".join(map(str, (tag, 2 if dim == 2 else 4, 2, 1, 1, *corners))))
    path.write_text("\n".join([*lines, "$EndElements\n"]))


def exact_checksum(problem: str, dim: int) -> float:
    mass = math.prod(SQUARES[d] * SIDES[d] for d in range(dim))
    laplace = mass * sum(SLOPES[d] / SQUARES[d] / SIDES[d] ** 2 for d in range(dim))
    return mass if problem == "bp1" else laplace


def bench(*arguments: object) -> "subprocess.CompletedProcess[str]":
    command = [sys.argv[1], "bench", *map(str, arguments), "--json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rows(*arguments: object) -> list[dict[str, Any]]:
    done = bench(*arguments)
    assert done.returncode == 0 and done.stdout.strip(), done
    return [json.loads(line) for line in done.stdout.splitlines()]


def check_checksums(mesh: Path, dim: int, degree: int) -> None:
    kernels = ["builtin", "user"] if dim == 3 else ["builtin"]
    for problem, simplices in itertools.product(("bp1", "bp3"), CELLS):
        case = ["--mesh", mesh, "--simplices", simplices, "--refinements", 2, "--degree", degree]
        results = rows(problem, *case, "--kernel", ",".join(kernels))
        assert [row["kernel"] for row in results] == kernels
        for row in results:
            assert row["cells"] == CELLS[simplices][dim - 2], row
            assert simplices == "split" or row["n_dofs"] == (4 * degree + 1) ** dim, row
            error = row["checksum"] / exact_checksum(problem, dim) - 1
            assert abs(error) < 3 / 10**degree, (row, error)
            assert math.isclose(row["checksum"], results[0]["checksum"], rel_tol=1e-11), results


def check_sip(mesh: Path, dim: int, degree: int) -> None:
    kernels = "builtin,user" if dim == 3 else "builtin"
    results = rows("sip", "--mesh", mesh, "--degree", degree, "--kernel", kernels)
    assert len(results) == dim - 1
    for row in results:
        assert row["cells"] == CELLS["split"][dim - 2], row
        assert row["n_dofs"] == row["n_cells"] * (degree + 1) ** dim, row
        assert math.isclose(row["checksum"], results[0]["checksum"], rel_tol=1e-11), results


def check_export(mesh: Path, degree: int) -> None:
    """Apply the mass operator as a peer would, from the file of source/bench/tetrahedra.h."""
    path = mesh.with_suffix(".export")
    case = ["--mesh", mesh, "--simplices", "keep", "--degree", degree]
    (row,) = rows("bp1", *case, "--export", path)
    arrays = [array.array(code) for code in "ddddddddi"]
    with path.open("rb") as file:
        assert file.readline() == b"sumac tetrahedra 1\n"
        for numbers in arrays:
            numbers.fromfile(file, int.from_bytes(file.read(8), sys.byteorder))
        assert not file.read()
    _, weights, values, *_, u, cell_dofs = arrays
    n = len(values) // len(weights)
    jacobian = math.prod(SIDES)  # In each of the six cells.
    checksum = sum(
        jacobian * weight * sum(values[q * n + i] * u[cell_dofs[first + i]] for i in range(n)) ** 2
        for first in range(0, len(cell_dofs), n)
        for q, weight in enumerate(weights)
    )
    assert math.isclose(row["checksum"], checksum, rel_tol=1e-11), (row, checksum)


def check_refusals(square: Path, cube: Path, degrees: list[int]) -> None:
    low = ["--degree", degrees[0]]
    kept = ["bp3", "--mesh", cube, "--simplices", "keep"]
    export = ["--export", cube.with_suffix(".unwritten")]
    cases: list[tuple[list[object], str]] = [
        (["bp3", "--simplices", "keep"], "requires --mesh"),
        (["bp3", "--refinements", 1], "requires --mesh"),
        (["bp3", *export], "requires --mesh"),
        (["bp3", "--mesh", "", "--simplices", "keep"], "must name a file"),
        (["bp5", "--mesh", cube], "--mesh"),
        (["bp3", "--mesh", cube, "--simplices", "merge"], "keep,split"),
        ([*kept, "--dofs", 1e4], "excludes"),
        ([*kept, "--geometry", "curved"], "excludes"),
        (["bp3", "--mesh", square, *low, "--kernel", "builtin,user"], "3D only"),
        (["bp3", "--mesh", cube, *low, *export], "--simplices keep"),
        ([*kept, *low, *low, *export], "one degree"),
        ([*kept, *low, "--export", cube], "replace the mesh"),
        (["sip", "--mesh", cube, *low, "--simplices", "keep"], "--simplices split"),
        (["sip", "--mesh", cube, *low, *export], "no sip"),
        (["sip", "--mesh", square, *low, "--kernel", "user"], "3D only"),
    ]
    cases += [([*kept, *low, "--degree", p], "up to degree 4") for p in degrees if p == 5]
    for arguments, reason in cases:
        done = bench(*arguments)
        assert done.returncode == 2 and reason in done.stderr and not done.stdout, done


def main() -> None:
    degrees = sorted(map(int, sys.argv[2].split(",")))
    degree = max(p for p in degrees if p <= 4)
    with tempfile.TemporaryDirectory() as folder:
        meshes = {dim: Path(folder, f"box{dim}d.msh") for dim in (2, 3)}
        for dim, mesh in meshes.items():
            write_box(mesh, dim)
            check_checksums(mesh, dim, degree)
            check_sip(mesh, dim, degree)
        check_export(meshes[3], degree)
        check_refusals(meshes[2], meshes[3], degrees)


if __name__ == "__main__":
    main()
