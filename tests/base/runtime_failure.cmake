# Runs COMMAND, which must end by itself, with STATUS, having printed its message N_MESSAGES times.
execute_process(COMMAND ${COMMAND} TIMEOUT 120 RESULT_VARIABLE code
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL "The planned failure" messages "${output}")
list(LENGTH messages count)
if(NOT code EQUAL STATUS OR NOT count EQUAL N_MESSAGES)
  message(FATAL_ERROR "The run ended with '${code}' and ${count} messages:\n${output}")
endif()
