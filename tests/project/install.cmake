# Installs BUILD into FOLDER, moves the result, and builds and runs the Poisson example against it.

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${FOLDER} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${FOLDER}/first)
file(RENAME ${FOLDER}/first ${FOLDER}/moved)

set(examples moved/share/doc/sumac/examples)
run(moved/bin/sumac mesh ${examples}/meshes/bracket.msh)
run(${CMAKE_COMMAND} -S ${examples} -B user -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${FOLDER}/moved
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
run(${CMAKE_COMMAND} --build user --target example-poisson)
run(user/example-poisson)
