#!/usr/bin/env bash
# Installs those Debian packages that are missing for one purpose. Each includes the one before.
#
#   contrib/install-dependencies.sh [build|test|lint]    (default: lint, which is everything)

set -euo pipefail

build_packages=(ccache cmake g++ libcli11-dev libdeal.ii-dev libfmt-dev libgmock-dev libgtest-dev
  libhdf5-mpi-dev liblapack-dev libmumps-dev libopenblas0-serial libpetsc-real-dev
  libdeflate-dev ninja-build nlohmann-json3-dev pkg-config)
test_packages=(python3 python3-vtk9)
lint_packages=(clang-format clang-tidy doxygen python3-venv shellcheck)

case ${1:-lint} in
  build) wanted=("${build_packages[@]}") ;;
  test) wanted=("${build_packages[@]}" "${test_packages[@]}") ;;
  lint) wanted=("${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}") ;;
  *)
    echo "Usage: $0 [build|test|lint]" >&2
    exit 2
    ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. Provide the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and so is sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi

echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
