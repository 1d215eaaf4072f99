# Installs BUILD into FOLDER, and builds and runs the project in package/ against it.

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${FOLDER} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${FOLDER}/installed)
# Without optimization, each call in the imitated Kokkos goes through its symbol.
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/package -B user -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${FOLDER}/installed -DCMAKE_CXX_COMPILER=${COMPILER}
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0)
run(${CMAKE_COMMAND} --build user)
run(user/two_versions)

execute_process(COMMAND ${NM} --dynamic --demangle --defined-only ${FOLDER}/user/libviews.so
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
foreach(wanted "n_entries[(]Kokkos::View" "versioned@@USER_1")
  if(NOT symbols MATCHES "${wanted}")
    message(FATAL_ERROR "The user's library exports nothing like ${wanted}.")
  endif()
endforeach()
