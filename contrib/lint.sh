#!/usr/bin/env bash
# Installs what is missing, and runs every linter. It fails at the end if any of them did.
#
#   contrib/lint.sh [format|shell|python|docs|tidy]...    (default: all)

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

python_linters=(ruff==0.17.8 mypy==2.5.0)

# Runs a command on all of the project's files whose names match a regular expression.
on_files() {
  find include source tests examples contrib doc -regextype egrep -regex "$1" -print0 |
    xargs --null --no-run-if-empty "${@:2}"
}

lint_format() { on_files '.*\.(h|cc)' clang-format --dry-run --Werror; }

lint_shell() { on_files '.*\.sh' shellcheck --external-sources --source-path=SCRIPTDIR .ci/run; }

lint_python() {
  local tools=$build/linters/bin status=0
  [[ -x $tools/pip ]] || /usr/bin/python3 -m venv "$build/linters" || return
  "$tools/pip" install --quiet --disable-pip-version-check "${python_linters[@]}" || return
  on_files '.*\.py' "$tools/ruff" check || status=1
  on_files '.*\.py' "$tools/ruff" format --diff || status=1
  on_files '.*\.py' "$tools/mypy" || status=1
  return $status
}

lint_docs() { doxygen doc/Doxyfile; }

# Takes every translation unit but those that are meant not to compile, and of the generated files,
# which differ in the degree alone, those of degree 2. Warnings are the job of the compiler.
lint_tidy() {
  [[ -f $build/compile_commands.json ]] || configure -DSUMAC_BUILD_TESTS=ON || return
  mkdir -p "$build/tidy"
  # Clang refuses the options that tune GCC's optimizer. A third of the time goes into templates
  # that a unit does not use. Only the library's units and the first example keep those, and
  # between them they include all of our headers.
  sed -E -e 's/ (--param=|-fsched|-fstack-reuse)[^ ]*//g' \
    -e '\# -o (source/|examples/CMakeFiles/example-poisson)#b' \
    -e 's# -o (tests|examples|contrib)/# -fdelayed-template-parsing&#' \
    "$build/compile_commands.json" >"$build/tidy/compile_commands.json"
  run-clang-tidy -p "$build/tidy" -j "$(job_count)" -quiet -extra-arg=-w \
    '^(?!.*(compile_fail|degree_[13-8]_cxx))'
}

checks=("$@")
((${#checks[@]} > 0)) || checks=(format shell python docs tidy)
for check in "${checks[@]}"; do
  if ! declare -F "lint_$check" >/dev/null; then
    echo "Usage: $0 [format|shell|python|docs|tidy]..." >&2
    exit 2
  fi
done

"$root/contrib/install-dependencies.sh" lint
cd "$root"
failed=()
for check in "${checks[@]}"; do
  echo "Linting: $check"
  "lint_$check" || failed+=("$check")
done
if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
