#!/usr/bin/env bash
# Installs what is missing, builds everything into build/, and runs all tests.
#
#   contrib/test.sh [CMAKE OPTION]...

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

"$root/contrib/install-dependencies.sh" test
configure -DSUMAC_BUILD_TESTS=ON -DSUMAC_BUILD_EXAMPLES=ON "$@"
cmake --build "$build" --parallel "$(job_count)"
ctest --test-dir "$build" --parallel "$(job_count)" --output-on-failure --no-tests=error
