#!/usr/bin/python3
"""Times sumac and its peers in turn, and makes the tables and plots of doc/performance.md."""

from __future__ import annotations

import argparse
import itertools
import json
import math
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypedDict

from common import (
    CHECKSUM_TOLERANCE,
    STYLES,
    degree_list,
    listed,
    new_figure,
    print_markdown,
    save_figure,
)

KERNELS = ("builtin", "user")
GEOMETRIES = ("cartesian", "deformed", "curved")
PEER = "peer"
# At degree 1, libCEED's point data passes 2^31 entries soon after 1e7 DoFs.
MAX_DOFS_AT_DEGREE_1 = 2e6


class Row(TypedDict):
    """One line of a program's output. `kernel` is PEER for the peer."""

    table: str
    problem: str
    geometry: str
    degree: int
    kernel: str
    n_dofs: int
    gdofs_per_second: float
    setup_seconds: float
    checksum: float


class Batch(NamedTuple):
    """What one start of the peer covers."""

    problem: str
    geometries: tuple[str, ...]
    kernels: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    peer_name: str
    peer_program: str
    dofs: float
    degrees: tuple[int, ...]  # The ratios are averaged over these.
    runs: int
    unit: str
    per_gdof: float
    batches: tuple[Batch, ...]


def against_dealii(problem: str) -> Table:
    return Table(
        peer_name="deal.II",
        peer_program="sumac-peer-dealii",
        dofs=2e6,
        degrees=(2, 4, 6),
        runs=3,
        unit="MDoF/s",
        per_gdof=1000,
        batches=tuple(Batch(problem, (geometry,), KERNELS) for geometry in GEOMETRIES),
    )


TABLES = {
    "cpu": against_dealii("bp3"),
    "sip": against_dealii("sip"),
    "gpu": Table(
        peer_name="libCEED",
        peer_program="sumac-peer-libceed",
        dofs=1e7,
        degrees=(2, 3, 4, 5, 6, 7, 8),
        runs=1,
        unit="GDoF/s",
        per_gdof=1,
        # libCEED compiles its kernels at each start, so it takes all geometries at once.
        batches=(
            Batch("bp3", GEOMETRIES, KERNELS),
            Batch("bp1", ("curved",), ("builtin",)),
            Batch("bp5", ("curved",), ("builtin",)),
        ),
    ),
}

# The best rate by (problem, geometry), kernel and degree.
Rates = dict[tuple[str, str], dict[str, dict[int, float]]]


def commands(args: argparse.Namespace) -> Iterator[list[str]]:
    """Yield the commands of one run of the table, alternating between sumac and the peer."""
    table = TABLES[args.table]
    peer = args.peer or f"build/bin/{table.peer_program}"
    degrees_by_size: dict[float, list[int]] = {}
    for degree in args.degree or table.degrees:
        default = min(table.dofs, MAX_DOFS_AT_DEGREE_1) if degree == 1 else table.dofs
        degrees_by_size.setdefault(args.dofs or default, []).append(degree)

    for problem, geometries, kernels in table.batches:
        for dofs, degrees in degrees_by_size.items():
            # At degree 1, libCEED's BP5 gives a wrong checksum on curved cells.
            if not (usable := [p for p in degrees if p > 1 or problem != "bp5"]):
                continue
            common = [problem, "--degree", listed(usable), "--dofs", f"{dofs:g}", "--json"]
            for geometry in geometries:
                choice = ["--geometry", geometry, "--kernel", listed(kernels)]
                yield [args.sumac, "bench", *common, *choice]
            yield [peer, *common, "--geometry", listed(geometries)]


def n_cases(command: list[str]) -> int:
    """Count the lines that a command must print, so that a missing one is noticed."""
    return math.prod(
        len(values.split(","))
        for option, values in itertools.pairwise(command)
        if option in ("--degree", "--geometry", "--kernel")
    )


def disagreements(rows: list[Row]) -> list[str]:
    """List the checksums that differ. Rates compare only for the same operator and vector."""
    first: dict[tuple[str, str, str, int], Row] = {}
    faults = []
    for row in rows:
        other = first.setdefault(
            (row["table"], row["problem"], row["geometry"], row["degree"]), row
        )
        if row["n_dofs"] != other["n_dofs"] or not math.isclose(
            row["checksum"] or math.nan, other["checksum"] or math.nan, rel_tol=CHECKSUM_TOLERANCE
        ):
            sides = (
                f"{side['kernel']} has {side['n_dofs']} DoFs and checksum {side['checksum']}"
                for side in (row, other)
            )
            case = f"{row['problem']} {row['geometry']} at degree {row['degree']}"
            faults.append(f"{case}: {', but '.join(sides)}")
    return faults


def run(args: argparse.Namespace) -> list[str]:
    """Run all programs, even if one fails, and save their results as they come."""
    if args.runs is not None and args.runs < 1:
        return ["--runs must be at least 1."]
    rows: list[Row] = []
    faults = []
    with args.output.open("w") as output:
        for _ in range(args.runs or TABLES[args.table].runs):
            for command in commands(args):
                print(shlex.join(command), file=sys.stderr, flush=True)
                process = subprocess.run(
                    shlex.split(args.launcher) + command,
                    stdout=subprocess.PIPE,
                    text=True,
                    check=False,
                )
                lines = [line for line in process.stdout.splitlines() if line.startswith("{")]
                if process.returncode != 0 or len(lines) < n_cases(command):
                    count = f"{len(lines)} of {n_cases(command)} results"
                    outcome = f"exit code {process.returncode} after {count}"
                    faults.append(f"{shlex.join(command)}: {outcome}")
                for line in lines:
                    row: Row = json.loads(line)
                    row["table"] = args.table
                    row.setdefault("kernel", PEER)
                    rows.append(row)
                    print(json.dumps(row), file=output, flush=True)
    return faults + disagreements(rows)


def best_rates(table: Table, rows: list[Row]) -> Rates:
    rates: Rates = {}
    for row in rows:
        series = rates.setdefault((row["problem"], row["geometry"]), {})
        best = series.setdefault(row["kernel"], {})
        rate = row["gdofs_per_second"] * table.per_gdof
        best[row["degree"]] = max(rate, best.get(row["degree"], 0))
    return rates


def label(table: Table, kernel: str) -> str:
    return table.peer_name if kernel == PEER else f"sumac {kernel}"


def print_rates(table: Table, rates: Rates, degrees: list[int]) -> None:
    def cell(rate: float | None) -> str:
        return "" if rate is None else f"{rate:.{0 if rate >= 100 else 1}f}"

    body = [
        [
            f"{problem.upper()} {geometry}",
            label(table, kernel),
            *(cell(best.get(p)) for p in degrees),
        ]
        for (problem, geometry), series in rates.items()
        for kernel, best in series.items()
    ]
    print_markdown([table.unit, "degree", *map(str, degrees)], body)


def print_ratios(table: Table, rates: Rates) -> None:
    def cell(ours: dict[int, float], peer: dict[int, float]) -> str:
        if any(p not in ours or p not in peer for p in table.degrees):
            return ""
        return f"{statistics.geometric_mean(ours[p] / peer[p] for p in table.degrees):.2f}"

    body = [
        [f"{problem.upper()} {geometry}"]
        + [cell(series.get(kernel, {}), series.get(PEER, {})) for kernel in KERNELS]
        for (problem, geometry), series in rates.items()
    ]
    degrees = ", ".join(map(str, table.degrees))
    title = f"against {table.peer_name}, geometric mean over degrees {degrees}"
    print_markdown([title, *KERNELS], body)


def plot(table: Table, rates: Rates, degrees: list[int], path: Path) -> None:
    styles = dict(zip((*KERNELS, PEER), STYLES, strict=True))
    figure, panels = new_figure(len(rates), 2.1)
    for axes, ((problem, geometry), series) in zip(panels, rates.items(), strict=True):
        for kernel, best in series.items():
            color, style = styles[kernel]
            x, y = zip(*sorted(best.items()), strict=True)
            axes.plot(x, y, style, color=color, markersize=4, label=label(table, kernel))
        axes.set(title=f"{problem.upper()} {geometry}", xlabel="degree", xticks=degrees)
    panels[0].set_ylim(bottom=0)
    panels[0].set_ylabel(table.unit)
    # The rates on Cartesian cells fill the first panel, and the second has room above its own.
    panels[min(1, len(rates) - 1)].legend(frameon=False)
    save_figure(figure, path)


def report(args: argparse.Namespace) -> list[str]:
    rows: list[Row] = [
        json.loads(line) for path in args.results for line in path.read_text().splitlines()
    ]
    if not rows:
        return ["There are no results in these files."]
    if faults := disagreements(rows):
        return faults
    for name, table in TABLES.items():
        if own := [row for row in rows if row["table"] == name]:
            rates = best_rates(table, own)
            degrees = sorted({row["degree"] for row in own})
            print_ratios(table, rates)
            print_rates(table, rates, degrees)
            if args.plots:
                plot(table, rates, degrees, args.plots / f"performance_{name}.svg")
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="command", required=True)

    runner = actions.add_parser("run", help="time sumac and a peer, and save JSON lines")
    runner.set_defaults(action=run)
    runner.add_argument("table", choices=TABLES)
    runner.add_argument("--output", type=Path, required=True, help="the file to write")
    runner.add_argument("--sumac", default="build/bin/sumac", help="default: %(default)s")
    runner.add_argument("--peer", help="default: the table's peer in build/bin")
    runner.add_argument("--degree", type=degree_list, help="default: 2,4,6, or 2 to 8 for gpu")
    runner.add_argument("--dofs", type=float, help="default: 2e6, or 1e7 for gpu above degree 1")
    runner.add_argument("--runs", type=int, help="default: 3, or 1 for gpu; the best counts")
    runner.add_argument("--launcher", default="", help='a prefix such as "mpirun -n 16"')

    reporter = actions.add_parser("report", help="print Markdown tables, and draw SVG plots")
    reporter.set_defaults(action=report)
    reporter.add_argument("results", type=Path, nargs="+", help="files that `run` wrote")
    reporter.add_argument("--plots", type=Path, help="the folder for performance_TABLE.svg")

    args = parser.parse_args()
    try:
        faults = args.action(args)
    except (OSError, json.JSONDecodeError) as error:
        faults = [str(error)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
