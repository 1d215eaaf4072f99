sumac_add_tests(solvers derived_operators.cc linear_solvers.cc minres.cc newton.cc ramping.cc)

sumac_add_tests(time-stepper hanging_values.cc resume.cc second_order.cc step_footprint.cc
                step_limits.cc time_stepper.cc transfers.cc)
if("CUDA" IN_LIST Kokkos_DEVICES)
  target_link_options(test-time-stepper PRIVATE LINKER:--wrap=cudaMemcpy,--wrap=cudaMemcpyAsync)
endif()
