"""Checks what `sumac bench sip` and `sumac bench solve --discontinuous` compute.

The arguments are sumac, the peer, the degrees, and the command that starts two ranks.
"""

import math
import sys

from check_bench import GEOMETRIES, rows


def check_checksums(sumac: str, peer: str, degrees: str, launcher: list[str]) -> None:
    case = ["sip", "--degree", degrees, "--dofs", "2e4", *GEOMETRIES]
    expected = {(row["degree"], row["geometry"]): row for row in rows(*launcher, peer, *case)}
    ours = rows(*launcher, sumac, "bench", *case, "--kernel", "builtin,user")
    assert len(ours) == 2 * len(expected) == 6 * len(degrees.split(","))
    for row in ours:
        other = expected[row["degree"], row["geometry"]]
        assert row["n_dofs"] == other["n_dofs"], (row, other)
        assert abs(row["n_dofs"] / 2e4 - 1) <= 0.15, row
        assert math.isclose(row["checksum"], other["checksum"], rel_tol=1e-11), (row, other)


def check_options(sumac: str, degree: str) -> None:
    case = [sumac, "bench", "sip", "--degree", degree, "--dofs", "5e3", "--geometry", "cartesian"]
    (plain,) = rows(*case)
    (row,) = rows(*case, "--coloring", "--no-cell-classes", "--cg")
    assert math.isclose(row["checksum"], plain["checksum"], rel_tol=1e-11), (row, plain)
    assert "cg_iteration_in_applies" in row


def check_solve(sumac: str, degree: int, launcher: list[str]) -> None:
    """The error falls at the optimal order only if the load and the walls' data are right."""
    case = [*launcher, sumac, "bench", "solve", "--discontinuous", "--degree", str(degree)]
    (coarse,), (fine,) = (rows(*case, "--dofs", str((n * (degree + 1)) ** 3)) for n in (4, 8))
    assert fine["n_dofs"] == 8 * coarse["n_dofs"] == (8 * (degree + 1)) ** 3, (coarse, fine)
    assert math.log2(coarse["l2_error"] / fine["l2_error"]) > degree + 0.6, (coarse, fine)
    assert 1 <= fine["iterations"] <= 12, fine
    (skewed,) = rows(*case, "--dofs", str(coarse["n_dofs"]), "--geometry", "deformed")
    assert 1 <= skewed["iterations"] <= 12, skewed


def main() -> None:
    sumac, peer, degrees, *on_two_ranks = sys.argv[1:]
    # Each case takes as long as its timing samples, so most checks get only one degree.
    degree = min(map(int, degrees.split(",")), key=lambda p: abs(p - 2))
    check_checksums(sumac, peer, degrees, [])
    check_checksums(sumac, peer, str(degree), on_two_ranks)
    check_options(sumac, str(degree))
    # At a higher degree, the solver's tolerance limits the error.
    if degree <= 4:
        check_solve(sumac, degree, on_two_ranks)


if __name__ == "__main__":
    main()
