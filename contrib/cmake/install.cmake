# `cmake --install`, and the Debian package that `cpack` makes.

include(CMakePackageConfigHelpers)

set_target_properties(sumac_host PROPERTIES EXPORT_NAME host SOVERSION ${PROJECT_VERSION}
                                            INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(sumac_kernel_flags PROPERTIES EXPORT_NAME kernel_flags)
set_target_properties(sumac_dealii PROPERTIES EXPORT_NAME dealii_itself)
set_target_properties(sumac_with_dealii PROPERTIES EXPORT_NAME dealii SOVERSION ${PROJECT_VERSION}
                      INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sumac sumac_host sumac_kernel_flags sumac_dealii sumac_with_dealii EXPORT sumac
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(SUMAC_BUILD_ELEMENTS)
  set_target_properties(sumac_elements PROPERTIES EXPORT_NAME elements)
  install(TARGETS sumac_elements EXPORT sumac)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY doc examples TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)

if(SUMAC_BUILD_COMMAND)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(sumac_command PROPERTIES INSTALL_RPATH $ORIGIN/${libraries}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS sumac_command)
endif()

set(generated ${PROJECT_BINARY_DIR}/package)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sumac)
configure_file(contrib/cmake/sumacConfig.cmake.in ${generated}/sumacConfig.cmake @ONLY)
configure_file(contrib/cmake/sumacDependencies.cmake.in ${generated}/sumacDependencies.cmake @ONLY)
write_basic_package_version_file(${generated}/sumacConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(EXPORT sumac NAMESPACE sumac:: FILE sumacTargets.cmake DESTINATION ${package_folder})
install(FILES ${generated}/sumacConfig.cmake ${generated}/sumacConfigVersion.cmake
              ${generated}/sumacDependencies.cmake contrib/cmake/mend_kokkos_target.cmake
              contrib/cmake/private_kokkos.map
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sumac developers" CACHE STRING "The maintainer of the package")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The shared libraries are found from the programs. The rest is what find_package(sumac) needs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdeal.ii-dev, libfmt-dev, mpi-default-bin, mpi-default-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, libopenblas0-serial")
include(CPack)
