# COMMAND runs logged_program.cc on two ranks.
function(run_with_profile profile expected_code expected_output)
  set(ENV{SUMAC_PROFILE} "${profile}")
  execute_process(COMMAND ${COMMAND} ${ARGN} TIMEOUT 120 RESULT_VARIABLE code
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT code EQUAL expected_code OR NOT output MATCHES "${expected_output}")
    message(FATAL_ERROR "Expected '${expected_output}', but got code ${code} and:\n${output}")
  endif()
endfunction()

run_with_profile("" 0 "Arguments: <a b>.*\n  my event +1 [^\n]* 42 " a -log_view b
                 -log_view_gpu_time)
run_with_profile(no/such/folder/profile.json 1 "SUMAC_PROFILE: Cannot write no/such/folder")

file(REMOVE profile.json)
run_with_profile(profile.json 0 "Arguments: <>\n$")
file(READ profile.json profile)
string(JSON flops GET "${profile}" events 0 flops)
string(JSON n_trace_events LENGTH "${profile}" traceEvents)
if(NOT flops EQUAL 42 OR n_trace_events LESS 2)
  message(FATAL_ERROR "The profile lacks the event:\n${profile}")
endif()
