sumac_add_tests(fields adaptivity.cc fields.cc host_adaptivity.cc host_fields.cc
                kernels.cc on_device.cc point_transfer.cc points.cc simplices.cc)
target_link_libraries(test-fields PRIVATE sumac_test_reference)
