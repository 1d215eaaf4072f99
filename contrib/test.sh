#!/usr/bin/env bash
# Installs what is missing, builds everything into build/, and runs the tests. The quick ones come
# first, and nothing else is built if one of them fails. Those of earlier releases are left to CI.
#
#   contrib/test.sh [CMAKE OPTION]...

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Tests also wait, for MPI to start and to end, so a few more than one a core keep the cores busy.
run_tests() {
  ctest --test-dir "$build" --parallel "$(($(job_count) + 4))" --output-on-failure \
    --no-tests=error "$@"
}

"$root/contrib/install-dependencies.sh" test
configure -DSUMAC_BUILD_TESTS=ON -DSUMAC_BUILD_EXAMPLES=ON "$@"
cmake --build "$build" --parallel "$(job_count)" --target quick-tests
run_tests --label-regex quick
cmake --build "$build" --parallel "$(job_count)"
run_tests --label-exclude 'quick|release'
