add_test(NAME Project.FoldersUseOnlyThoseAbove
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_folders.py)

add_test(NAME Project.TheCommandUsesNothingInternal
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_command.py)

add_test(NAME Project.TheManualQuotesCompiledCode
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py)

set_tests_properties(Project.FoldersUseOnlyThoseAbove Project.TheCommandUsesNothingInternal
                     Project.TheManualQuotesCompiledCode PROPERTIES LABELS quick)

file(GLOB snippets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/doc/snippets/*.cc)
add_library(sumac_snippets OBJECT ${snippets})
target_link_libraries(sumac_snippets PRIVATE sumac::sumac)
sumac_optimize_lightly(sumac_snippets)

if(PROJECT_IS_TOP_LEVEL AND SUMAC_BUILD_COMMAND)
  add_test(NAME Project.AnInstalledCopySolvesThePoissonExample
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
                   -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/installed "-DGENERATOR=${CMAKE_GENERATOR}"
                   -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
  sumac_allow_ranks(Project.AnInstalledCopySolvesThePoissonExample 1)
  set_tests_properties(Project.AnInstalledCopySolvesThePoissonExample
                       PROPERTIES PASS_REGULAR_EXPRESSION "L2 norm: 2.6005280394"
                                  FIXTURES_SETUP installed_copy)
  if(2 IN_LIST SUMAC_DEGREES AND 3 IN_LIST SUMAC_DEGREES)
    include(releases.cmake)
  endif()
endif()

add_test(NAME Project.FilesIncludeTheHeadersOfAnyFmt
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_fmt_headers.py)

if(PROJECT_IS_TOP_LEVEL AND SUMAC_BUILD_COMMAND)
  add_test(NAME Project.ThePackageLeavesAUsersSettingsAndSymbolsAlone
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
                   -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/package "-DGENERATOR=${CMAKE_GENERATOR}"
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DNM=${CMAKE_NM}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
endif()
