sumac_add_tests(mesh forests.cc keepers.cc measures.cc mesh.cc periodic_sides.cc simplices.cc)
target_link_libraries(test-mesh PRIVATE sumac_test_reference)

add_subdirectory(msh)
add_subdirectory(inp)

if(SUMAC_BUILD_FUZZERS)
  set(base huge_pages.cc polynomials.cc simplex.cc)
  list(TRANSFORM base PREPEND ${PROJECT_SOURCE_DIR}/source/base/)
  foreach(format msh inp)
    file(GLOB reader ${PROJECT_SOURCE_DIR}/source/mesh/reader/*.cc
                     ${PROJECT_SOURCE_DIR}/source/mesh/${format}/*.cc)
    add_executable(fuzz-${format} ${format}/fuzz.cc msh/measures.cc ${reader} ${base})
    target_include_directories(fuzz-${format} PRIVATE
                               .. $<TARGET_PROPERTY:sumac_readers,INCLUDE_DIRECTORIES>)
    sumac_instrument_fuzzer(fuzz-${format})
  endforeach()
endif()
