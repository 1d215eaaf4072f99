sumac_add_tests(elements any_element.cc flow.cc flow_preconditioner.cc quantities.cc
                stock_coefficients.cc)
target_link_libraries(test-elements PRIVATE sumac::elements sumac_test_reference)

# Named elements of one low degree that is built serve as the reference.
get_target_property(built_degrees sumac_elements SUMAC_BUILT_DEGREES)
set(degree 1)
foreach(candidate 3 2)
  if(candidate IN_LIST built_degrees)
    set(degree ${candidate})
  endif()
endforeach()
target_compile_definitions(test-elements PRIVATE SUMAC_TEST_DEGREE=${degree})
