# The readers are a library of their own, so that their fuzzers need little else of sumac.
add_library(sumac_readers OBJECT)
target_include_directories(sumac_readers PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/source)
target_link_libraries(sumac_readers PUBLIC fmt::fmt)
target_sources(sumac_host PRIVATE $<TARGET_OBJECTS:sumac_readers>)

sumac_sources(sumac_readers reader
              builder.cc conformity.cc element_type.cc jacobian_check.cc parts.cc subdivision.cc text.cc
              topology.cc)
