sumac_sources(sumac multigrid
              algebraic_multigrid.cc assemble.cc assembly.cc cell_matrices.cc coarse_solver.cc
              direct_solver.cc field_scaling.cc float_range.cc level.cc level_coefficients.cc
              level_in_double.cc matrix_on_host.cc multigrid.cc node_aggregates.cc
              plain_aggregation.cc rounded_operator.cc scaling.cc sparse_matrix.cc
              sparsity_pattern.cc)
sumac_sources(sumac coupled_laws coupled_preconditioner.cc field_multigrid.cc)
sumac_sources(sumac transfers
              cell_shares.cc cell_transfer.cc nested_cells.cc node_transfer.cc sparse_transfer.cc
              transfer.cc)
sumac_sources(sumac smoothers
              block_factors.cc block_jacobi.cc block_matrix.cc cell_blocks.cc entity_groups.cc
              node_groups.cc smoother.cc stretching.cc)
sumac_sources(sumac flow
              cell_numbers.cc flow_preconditioner.cc flow_triangle.cc open_boundary.cc
              schur_inverse.cc)

# A library of their own keeps the include paths of PETSc and MUMPS off all other files.
add_library(sumac_host_solvers OBJECT
            aggregation.cc factorization.cc petsc_matrix.cc petsc_session.cc)
target_include_directories(sumac_host_solvers PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sumac_host_solvers SYSTEM PRIVATE
                           ${PETSC_INCLUDE_DIR} ${PETSC_CONFIG_INCLUDE_DIR} ${MUMPS_INCLUDE_DIR})
target_link_libraries(sumac_host_solvers PRIVATE MPI::MPI_CXX fmt::fmt)
target_sources(sumac_host PRIVATE $<TARGET_OBJECTS:sumac_host_solvers>)
target_link_libraries(sumac_host PRIVATE ${PETSC_LIBRARY} ${MUMPS_LIBRARY})
