# Tests the installed copy with each earlier release that has a file in releases/.

file(GLOB releases CONFIGURE_DEPENDS releases/*.toml)
foreach(release IN LISTS releases)
  cmake_path(GET release STEM name)
  foreach(part Headers Examples Command)
    set(test Project.Keeps${name}${part})
    add_test(NAME ${test}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/check_release.py ${release}
                     ${part} --prefix ${CMAKE_CURRENT_BINARY_DIR}/installed/moved
                     --mpiexec "${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}"
                     --cmake ${CMAKE_COMMAND} "--configure=-G${CMAKE_GENERATOR}"
                     --configure=-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                     "--configure=-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
    sumac_allow_ranks(${test} 1)
    set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED installed_copy SKIP_RETURN_CODE 77
                                            LABELS release TIMEOUT 3600)
  endforeach()
  # The cost has CTest start this longest test early.
  set_tests_properties(Project.Keeps${name}Examples PROPERTIES PROCESSORS 2 COST 1000)
endforeach()
