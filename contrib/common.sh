# shellcheck shell=bash
# Sourced by the scripts beside it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# Prints how many compilers to run at once: CMAKE_BUILD_PARALLEL_LEVEL if it is set, or else one per
# core, as far as each finds 1.5 GiB of memory.
job_count() {
  local bytes limit file jobs cores
  bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
  # A container sees the host's memory, and its own limit only here.
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    [[ -r $file ]] || continue
    limit=$(<"$file")
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  done
  jobs=$((bytes / (1536 * 1024 * 1024)))
  cores=$(env -u OMP_NUM_THREADS nproc)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs < cores ? jobs : cores))}"
}

# Configures build/, with any further CMake options. A folder that exists keeps its generator.
configure() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build" "$@"
}
