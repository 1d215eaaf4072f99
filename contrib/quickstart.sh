#!/usr/bin/env bash
# Installs what is missing, builds the Poisson example, and runs it in the current folder.
#
#   contrib/quickstart.sh [CMAKE OPTION]...

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

"$root/contrib/install-dependencies.sh" build
configure "$@"
cmake --build "$build" --parallel "$(job_count)" --target example-poisson
"$build/bin/example-poisson"
