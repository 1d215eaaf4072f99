"""Runs a command, and checks that the residuals that it prints fall quadratically."""

import math
import re
import subprocess
import sys


def main() -> int:
    output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
    print(output)
    residuals = [float(value) for value in re.findall(r"Residual \d+: (\S+)", output)]
    # The order shows in the last three steps that rounding has not touched.
    *_, a, b, c = (residual for residual in residuals if residual > 1e-12 * residuals[0])
    order = math.log(c / b) / math.log(b / a)
    print(f"Order of convergence: {order:.2f}")
    return int(order < 1.8)


if __name__ == "__main__":
    sys.exit(main())
