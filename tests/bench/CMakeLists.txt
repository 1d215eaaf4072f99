list(JOIN SUMAC_DEGREES "," degrees)
add_test(NAME Bench.AgreesWithThePeerAtEachDegree
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_bench.py
                 $<TARGET_FILE:sumac_command> $<TARGET_FILE:sumac-peer-dealii> ${degrees})
sumac_allow_ranks(Bench.AgreesWithThePeerAtEachDegree 1)
add_test(NAME Bench.InteriorPenaltyAgreesWithThePeer
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_sip.py
                 $<TARGET_FILE:sumac_command> $<TARGET_FILE:sumac-peer-dealii> ${degrees}
                 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
sumac_allow_ranks(Bench.InteriorPenaltyAgreesWithThePeer 2)
if(SUMAC_DEGREES MATCHES "[1-4]")
  add_test(NAME Bench.AppliesOnTheMeshOfAFile
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_mesh_files.py
                   $<TARGET_FILE:sumac_command> ${degrees})
  sumac_allow_ranks(Bench.AppliesOnTheMeshOfAFile 1)
endif()
