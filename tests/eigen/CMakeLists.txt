sumac_add_tests(eigen blocks.cc lobpcg.cc)
sumac_add_parallel_test(Transposer.on_10_ranks 10 $<TARGET_FILE:test-eigen>
                        --gtest_filter=Transposer*)
sumac_add_parallel_test(LOBPCG.cube_on_2x2 4 $<TARGET_FILE:test-eigen> --gtest_filter=*UnitCube*)

sumac_add_parallel_test(Bench.transpose 2 $<TARGET_FILE:sumac_command> bench transpose --grid 1x2
                        --megabytes 0.01 --json)
set_tests_properties(Bench.transpose PROPERTIES
                     PASS_REGULAR_EXPRESSION "\"complex\",[^}]*\"gatherv\",[^}]*\"difference\": 0.0,"
                     FAIL_REGULAR_EXPRESSION "\"difference\": ([^0]|0.0*[1-9])")

if(SUMAC_BUILD_EXAMPLES)
  set(lshape "Eigenvalue 1=9.641741260420579" "Eigenvalue 2=15.1972577553254"
             "Eigenvalue 3=19.7392088133644" "Eigenvalue 4=29.52148357306216"
             "Eigenvalue 5=31.91755742228223" "Eigenvalue 6=41.47821266949388")
  foreach(grid 1x1 3x1 2x2)
    string(REPLACE x * product ${grid})
    math(EXPR ranks ${product})
    sumac_check_example(Example.eigenvalues_on_${grid} ${ranks} example-eigenvalues ARGS ${grid}
                        EXPECT ${lshape})
  endforeach()
  # The third mode is smooth, so this mesh gives 2 pi^2. The example fails after 40 iterations.
  sumac_check_example(Example.eigenvalues_refined 1 example-eigenvalues ARGS 1x1 4
                      EXPECT "Eigenvalue 3=19.739208802178716")
endif()
