find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sumac_command main.cc bench/bench.cc bench/jacobian.cc bench/solve.cc)
target_sources(sumac_command PRIVATE bench/transpose.cc)
set_target_properties(sumac_command PROPERTIES OUTPUT_NAME sumac)
target_include_directories(sumac_command PRIVATE . ${PROJECT_SOURCE_DIR}/contrib/bench)
target_link_libraries(sumac_command PRIVATE sumac::sumac CLI11::CLI11 nlohmann_json::nlohmann_json)
list(JOIN SUMAC_DEGREES "," degrees)
target_compile_definitions(sumac_command PRIVATE SUMAC_VERSION="${PROJECT_VERSION}"
                                                 SUMAC_DEGREES=${degrees})

# sumac_instantiate(HEADER DECLARATION) compiles a template once for each degree, each in a file of
# its own. The declaration names the degree as @degree@.
function(sumac_instantiate header declaration)
  string(MAKE_C_IDENTIFIER ${header} name)
  foreach(degree IN LISTS SUMAC_DEGREES)
    file(CONFIGURE OUTPUT ${name}_${degree}.cc
         CONTENT "#include \"${header}\"\ntemplate ${declaration};\n" @ONLY)
    target_sources(sumac_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_${degree}.cc)
  endforeach()
endfunction()

sumac_instantiate(bench/operators.h "struct sumac::bench::Operators<@degree@>")
sumac_instantiate(bench/solve_poisson.h "struct sumac::bench::PoissonOfDegree<@degree@>")
