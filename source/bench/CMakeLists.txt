sumac_sources(sumac_command_kernels benchmarks euler.cc jacobian.cc stokes.cc)
sumac_sources(sumac_command main apply.cc bench.cc checkpoint.cc export.cc solve.cc transpose.cc)

target_include_directories(sumac_command_kernels PRIVATE ${PROJECT_BINARY_DIR}/generated)

# sumac_instantiate(GROUP HEADER TEMPLATE) compiles a class template for each of SUMAC_DEGREES.
# The templates of one group and degree are compiled as one file.
function(sumac_instantiate group header template)
  string(MAKE_C_IDENTIFIER ${header} name)
  foreach(degree IN LISTS SUMAC_DEGREES)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}_${degree}.cc)
    file(CONFIGURE OUTPUT ${file}
         CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"\ntemplate struct sumac::${template}<${degree}>;\n")
    sumac_sources(sumac_command_kernels ${group}_${degree} ${file})
  endforeach()
endfunction()

sumac_instantiate(degree operators.h bench::Operators)
sumac_instantiate(degree solve_poisson.h bench::PoissonOfDegree)
sumac_instantiate(degree sip_operators.h bench::SipOperators)
sumac_instantiate(degree sip_poisson.h bench::SipPoissonOfDegree)
