target_sources(sumac_host PRIVATE huge_pages.cc index_map.cc log_report.cc mpi.cc polynomials.cc recorder.cc)
target_sources(sumac PRIVATE log.cc log_request.cc runtime.cc)

find_package(nlohmann_json REQUIRED)
target_link_libraries(sumac_host PRIVATE nlohmann_json::nlohmann_json)
