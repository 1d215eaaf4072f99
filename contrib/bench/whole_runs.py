#!/usr/bin/env python3
"""Time `sumac run` from file to answer on the problems in whole_runs/, and print a Markdown table.

Times are those of the log's `main` row, and the median of some runs. Meshes that are missing from
the work folder are made with Gmsh, so a machine without Gmsh needs a copy of that folder.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import PROBLEMS, mesh_file

# Runs a command, and prints its rank and its peak memory in kilobytes.
MEASURE_MEMORY = """
import os, resource, subprocess, sys
status = subprocess.call(sys.argv[1:], close_fds=False)
rank = os.environ.get("PMIX_RANK", os.environ.get("PMI_RANK", 0))
print(f"peak {rank} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", file=sys.stderr)
sys.exit(status)
"""

Row = tuple[str, str]


@dataclass
class Run:
    """What one run printed."""

    log: str
    errors: str

    def total_seconds(self, name: str) -> float:
        """Return the sum of the times of the log's rows whose names match a pattern."""
        times = re.findall(rf"(?m)^{name} +\d+ +(\d\.\d+e[+-]\d+) ", self.log)
        if not times:
            sys.exit(f"No row of this log has a time and a name like '{name}':\n{self.log}")
        return sum(map(float, times))

    def seconds(self, event: str = "main") -> float:
        """Return the time of the whole run, or of an event directly inside it."""
        return self.total_seconds(f"(?:  )?{event}")

    def named_share(self) -> float:
        """Return the share of the run that lies under an event."""
        return self.total_seconds(r"  \S.*?") / self.seconds()

    def size(self) -> tuple[int, int]:
        """Return the cells and the DoFs of the first mesh."""
        cells, dofs = re.findall(r"(\d+) cells in \dD, degree \d, (\d+) DoFs", self.log)[0]
        return int(cells), int(dofs)

    def peak_bytes(self) -> list[int]:
        """Return the peak memory of each rank."""
        peaks = sorted((int(r), int(k)) for r, k in re.findall(r"peak (\d+) (\d+)", self.errors))
        return [1024 * kilobytes for _, kilobytes in peaks]


@dataclass
class Runner:
    """Runs the command in a work folder."""

    programs: Path
    folder: Path
    n_runs: int
    mpiexec: str

    def mesh(self, name: str) -> str:
        """Return the option that selects a mesh."""
        return f"-mesh.file {shlex.quote(str(mesh_file(self.folder, name)))}"

    def once(self, problem: str, options: str = "", ranks: int = 1) -> Run:
        """Run a problem once."""
        command = [*shlex.split(self.mpiexec), "-n", str(ranks)] if ranks > 1 else []
        command += [sys.executable, "-c", MEASURE_MEMORY, str(self.programs / "sumac"), "run"]
        command += [str(PROBLEMS / f"{problem}.ini"), "-log_view", *shlex.split(options)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        (self.folder / "picture.vtu").unlink(missing_ok=True)
        if done.returncode != 0:
            sys.exit(f"{problem} {options} failed:\n{done.stderr}")
        return Run(done.stdout, done.stderr)

    def median(self, problem: str, options: str = "") -> Run:
        """Return the run with the median time."""
        runs = sorted((self.once(problem, options) for _ in range(self.n_runs)), key=Run.seconds)
        return runs[len(runs) // 2]

    def peer_apply_seconds(self, n_dofs: int) -> float:
        """Return the time of one of deal.II's applies, at its rate on 2 million DoFs."""
        command = [str(self.programs / "sumac-peer-dealii"), "bp3", "--json"]
        command += ["--degree", "4", "--dofs", "2e6", "--geometry", "cartesian"]
        rows = [json.loads(subprocess.check_output(command)) for _ in range(self.n_runs)]
        return 1e-9 * n_dofs / statistics.median(float(row["gdofs_per_second"]) for row in rows)


def gpu_row(runner: Runner, label: str, problem: str, options: str) -> Row:
    """Time a large problem. Only a further run, which waits for the GPU, can time CG."""
    run = runner.median(problem, options)
    waited = runner.once(problem, f"{options} -log_view_gpu_time")
    return (
        f"{label}, {run.size()[1] / 1e6:.1f} million DoFs",
        f"{run.seconds():.2f} s, of which CG {waited.seconds('CG'):.2f} s; "
        f"{waited.named_share():.0%} under events",
    )


def gpu_rows(runner: Runner) -> Iterator[Row]:
    """Time the large problems on hexahedra."""
    cube = "-mesh.refinements 6"
    for label, problem, options in (
        ("`cube`, 6 refinements", "cube", cube),
        ("the same, with its VTU file", "cube", f"{cube} -output.filename picture"),
        ("`housing_heat`, size 1.6", "housing_heat", runner.mesh("housing_1.6")),
        ("`housing_load`, size 3", "housing_load", runner.mesh("housing_3")),
    ):
        yield gpu_row(runner, label, problem, options)


def tetrahedra_rows(runner: Runner) -> Iterator[Row]:
    """Time the load on a million tetrahedra that are kept, for a GPU."""
    options = f"{runner.mesh('housing_0.8')} -mesh.simplices keep"
    yield gpu_row(runner, "`housing_load`, size 0.8, kept", "housing_load", options)


def cpu_rows(runner: Runner) -> Iterator[Row]:
    """Time the small problems, and see how they grow."""
    run = runner.median("cube")
    applies = run.seconds() / runner.peer_apply_seconds(run.size()[1])
    yield (
        f"`cube`, {run.size()[1] / 1e6:.1f} million DoFs",
        f"{run.seconds():.2f} s, or {applies:.0f} of deal.II's applies; "
        f"{run.named_share():.0%} under events",
    )
    for label, options in (("plain", ""), ("3 adaptive cycles", "-adaptivity.cycles 3")):
        small, large = (
            runner.median("square", f"{runner.mesh(name)} {options}")
            for name in ("square_small", "square_large")
        )
        yield (
            f"`square`, {label}, {small.size()[0]:,} and {large.size()[0]:,} cells",
            f"{small.seconds():.3f} and {large.seconds():.2f} s, "
            f"a factor of {large.seconds() / small.seconds():.1f}",
        )


def memory_rows(runner: Runner) -> Iterator[Row]:
    """Measure peak memory above that of a run on one cell."""

    def above_start_up(run: Run) -> list[int]:
        peaks = run.peak_bytes()
        idle = runner.once("cube", "-mesh.refinements 0", len(peaks)).peak_bytes()
        return [peak - start_up for peak, start_up in zip(peaks, idle, strict=True)]

    run = runner.once("cube", "-element.degree 2 -mesh.refinements 6 -output.filename picture")
    yield (
        "`cube` at degree 2, 6 refinements, with its VTU file",
        f"{above_start_up(run)[0] / run.size()[1]:.0f} bytes per DoF",
    )
    alone, shared = (
        above_start_up(runner.once("housing_heat", runner.mesh("housing_3"), ranks))
        for ranks in (1, 4)
    )
    yield (
        "`housing_heat`, size 3: the largest of ranks 1 to 3 of 4, over 1 rank",
        f"{max(shared[1:]) / alone[0]:.0%} of {alone[0] / 1e6:.0f} MB",
    )


def main() -> None:
    """Print the rows of each part that is asked for."""
    parts = {"gpu": gpu_rows, "tetrahedra": tetrahedra_rows, "cpu": cpu_rows, "memory": memory_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"), help="has sumac")
    parser.add_argument("--folder", type=Path, default=Path("build/whole_runs"), help="to work in")
    parser.add_argument("--runs", type=int, default=3, help="for each median")
    parser.add_argument("--mpiexec", default="mpirun --oversubscribe", help="starts the ranks")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    runner = Runner(
        arguments.programs.resolve(), arguments.folder.resolve(), arguments.runs, arguments.mpiexec
    )
    print("| run | result |\n|---|---|")
    for part in arguments.parts:
        for label, result in parts[part](runner):
            print(f"| {label} | {result} |", flush=True)


if __name__ == "__main__":
    main()
