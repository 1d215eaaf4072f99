#!/usr/bin/env bash
# Saves a mesh of two partitions as NAME.msh, and split as NAME_1.msh and NAME_2.msh.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

save() {
  gmsh -2 strip.geo -part 2 -o "$1.msh" "${@:2}"
  gmsh -2 strip.geo -part 2 -part_split -o "$1.msh" "${@:2}"
}

save v22 -format msh22
save v41 -format msh41
save v41_no_topology -format msh41 -part_no_topo
