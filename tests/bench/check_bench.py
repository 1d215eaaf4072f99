"""Checks what `sumac bench` computes, at sizes too small to say anything about speed."""

import json
import subprocess
import sys
from typing import Any

GEOMETRIES = ["--geometry", "cartesian,deformed,curved"]


def rows(*command: str) -> list[dict[str, Any]]:
    output = subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=True).stdout
    assert output.strip(), f"{' '.join(command)} printed nothing."
    return [json.loads(line) for line in output.splitlines()]


def check_operators(sumac: str, peer: str, degrees: str) -> None:
    for problem in ("bp1", "bp3", "bp5"):
        # Each case takes as long as its timing samples, so only BP3 gets all geometries.
        geometries = GEOMETRIES if problem == "bp3" else []
        case = [problem, "--degree", degrees, "--dofs", "3e4", *geometries]
        expected = {(row["degree"], row["geometry"]): row for row in rows(peer, *case)}
        ours = rows(sumac, "bench", *case, "--kernel", "builtin,user")
        assert len(expected) == len(degrees.split(",")) * (3 if geometries else 1), expected
        assert len(ours) == 2 * len(expected), ours
        for row in ours:
            other = expected[row["degree"], row["geometry"]]
            assert row["n_dofs"] == other["n_dofs"], row
            assert abs(row["n_dofs"] / 3e4 - 1) <= 0.15, row
            assert abs(row["checksum"] / other["checksum"] - 1) < 1e-11, (row, other)
            if row["degree"] == 4 and row["kernel"] == "builtin" and row["geometry"] != "curved":
                assert row["bytes_per_dof"] <= (12 if row["geometry"] == "cartesian" else 15), row


def check_iterations(sumac: str, degrees: str) -> None:
    low = [degree for degree in degrees.split(",") if int(degree) <= 6]
    case = ["--degree", ",".join(low), "--dofs", "3e4", "--geometry", "cartesian,deformed"]
    found = rows(sumac, "bench", "solve", *case)
    assert len(found) == 2 * len(low), found
    for row in found:
        assert 1 <= row["iterations"] <= 8, row


def check_options(sumac: str, degree: str) -> None:
    case = [sumac, "bench", "bp3", "--degree", degree, "--dofs", "3e4"]
    (plain,) = rows(*case)
    (row,) = rows(*case, "--coloring", "--no-cell-classes", "--cg")
    assert abs(row["checksum"] / plain["checksum"] - 1) < 1e-11, (row, plain)
    assert "cg_iteration_in_applies" in row


def check_checkpoint(sumac: str, degree: str) -> None:
    (row,) = rows(sumac, "bench", "checkpoint", "--degree", degree, "--dofs", "3e4")
    assert row["difference"] == 0, row
    assert 8 * row["n_dofs"] < row["bytes"] < 9 * row["n_dofs"] + 50_000, row


def check_jacobians(sumac: str) -> None:
    found = rows(sumac, "bench", "jacobian", "--dofs", "5e3", "--geometry", "curved")
    assert [row["law"] for row in found] == ["poisson", "neo-hookean", "general"], found
    for row in found:
        assert row["difference"] < 1e-12, row
    # The two solids share their geometry, and a point keeps 144 numbers in place of at most 12.
    # A cell has 64 points, and here fewer than 128 DoFs.
    _, special, general = (row["bytes_per_dof"] for row in found)
    assert general - special > 8 * (144 - 12) * 64 / 128, found


def check_euler(sumac: str) -> None:
    found = rows(sumac, "bench", "euler", "--dofs", "3e4", *GEOMETRIES)
    assert len(found) == 3
    for row in found:
        # A wrong term in the flux would cost about the length of the step, which is over 1e-3.
        assert row["error"] < 1e-4, row


def check_stokes(sumac: str, peer: str) -> None:
    (row,) = rows(sumac, "bench", "stokes", "--degree", "2", "--dofs", "1.1e5")
    (other,) = rows(peer, "stokes", "--dofs", "1.1e5")
    assert row["n_dofs"] == other["n_dofs"] == 112_724, (row, other)
    assert abs(row["checksum"] / other["checksum"] - 1) < 1e-11, (row, other)
    assert row["iterations"] <= 30, row
    # deal.II's step-104 has published these two digits.
    assert f"{row['velocity_error']:.1e} {row['pressure_error']:.1e}" == "7.6e-04 1.2e-03", row


if __name__ == "__main__":
    check_operators(*sys.argv[1:4])
    check_iterations(sys.argv[1], sys.argv[3])
    check_options(sys.argv[1], sys.argv[3].split(",")[-1])
    check_checkpoint(sys.argv[1], sys.argv[3].split(",")[-1])
    check_jacobians(sys.argv[1])
    check_euler(sys.argv[1])
    check_stokes(*sys.argv[1:3])
