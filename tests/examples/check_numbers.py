"""Runs a command, and checks the numbers that it prints after `label:`."""

import argparse
import math
import re
import subprocess
import sys


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--expect", action="append", required=True, metavar="LABEL=VALUE")
    parser.add_argument("--tolerance", type=float, default=1e-9, help="relative")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()

    process = subprocess.run(args.command, stdout=subprocess.PIPE, text=True, check=False)
    print(process.stdout)
    failed = process.returncode != 0
    for expectation in args.expect:
        label, expected = expectation.rsplit("=", 1)
        found = re.search(re.escape(label) + r":\s*([-+0-9.eE]*\d)", process.stdout)
        if not found or not math.isclose(float(found[1]), float(expected), rel_tol=args.tolerance):
            print(f"{label}: expected {expected}, found {found[1] if found else 'nothing'}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
