find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

list(JOIN SUMAC_DEGREES "," degrees_in_text)

# Problem files and expressions, which need neither Kokkos nor MPI.
add_library(sumac_input STATIC
            expression/expression.cc expression/parser.cc problem/ini.cc
            problem/problem.cc problem/read_methods.cc problem/read_model.cc
            problem/read_outputs.cc problem/values.cc text.cc)
target_include_directories(sumac_input PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sumac_input PUBLIC fmt::fmt)

# The kernels in which solvers and benchmarks spend their time.
add_library(sumac_command_kernels OBJECT)
target_include_directories(sumac_command_kernels PUBLIC .)
target_link_libraries(sumac_command_kernels
                      PUBLIC sumac::elements sumac_input CLI11::CLI11 nlohmann_json::nlohmann_json)
sumac_sources(sumac_command_kernels tables run/device_formula.cc run/flux_field.cc)
sumac_sources(sumac_command_kernels laws
              run/equation.cc run/parts.cc run/preconditioner.cc run/problems.cc run/table.cc)
sumac_sources(sumac_command_kernels checks
              run/balance.cc run/checks.cc run/entries.cc run/strain_energy.cc run/walls.cc)
sumac_sources(sumac_command_kernels enclosure
              run/closed_parts.cc run/enclosure.cc run/wall_flux.cc)

# All the rest runs once, or once per residual.
add_executable(sumac_command)
set_target_properties(sumac_command PROPERTIES OUTPUT_NAME sumac)
target_link_libraries(sumac_command PRIVATE sumac_command_kernels)
target_compile_definitions(sumac_command PRIVATE SUMAC_VERSION="${PROJECT_VERSION}"
                           SUMAC_DEGREES=${degrees_in_text})
sumac_optimize_lightly(sumac_input sumac_command)
sumac_sources(sumac_command main main.cc)
sumac_sources(sumac_command problem
              describe_mesh.cc early_end.cc problem/anchors.cc problem/geometry.cc problem/layout.cc
              run/console.cc run/csv.cc run/files.cc run/lines.cc run/memory.cc
              run/memory_model.cc run/output_paths.cc run/probes.cc run/report.cc)
sumac_sources(sumac_command checkpoints
              run/checkpoints.cc run/disk.cc run/frames.cc run/history.cc run/recording.cc)
sumac_sources(sumac_command run
              run/cycle.cc run/fallback.cc run/first_guess.cc run/formula_sum.cc
              run/measures.cc run/nodal_values.cc run/pieces.cc run/refinement.cc run/run.cc
              run/solve.cc run/solve_eigen.cc run/solve_in_time.cc run/solve_navier_stokes.cc
              run/solve_nonlinear.cc)
sumac_sources(sumac_command mixed run/mixed_problems.cc)
