sumac_sources(sumac_host base
              cell_rule.cc draft.cc failure.cc huge_pages.cc index_map.cc log_report.cc mpi.cc
              paths.cc polynomials.cc recorder.cc shared_file.cc simplex.cc)
sumac_sources(sumac_host base mail.cc private_communicator.cc rendezvous.cc)
sumac_sources(sumac_core base log.cc log_request.cc runtime.cc)

target_sources(sumac_host PRIVATE cpu_check.cc)
set_source_files_properties(cpu_check.cc TARGET_DIRECTORY sumac_host
                            PROPERTIES COMPILE_OPTIONS -march=${SUMAC_ARCH})

find_package(nlohmann_json REQUIRED)
target_link_libraries(sumac_host PRIVATE nlohmann_json::nlohmann_json)
