sumac_sources(sumac multigrid
              assembly.cc cell_transfer.cc coarse_solver.cc counterparts.cc multigrid.cc scaling.cc
              transfer.cc)

# A library of their own keeps hypre's include path off all other files.
add_library(sumac_host_solvers OBJECT boomer_amg.cc direct_solver.cc)
target_include_directories(sumac_host_solvers PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sumac_host_solvers SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
target_link_libraries(sumac_host_solvers PRIVATE MPI::MPI_CXX fmt::fmt)
target_sources(sumac_host PRIVATE $<TARGET_OBJECTS:sumac_host_solvers>)
target_link_libraries(sumac_host PRIVATE ${HYPRE_LIBRARY})
