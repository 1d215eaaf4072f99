# Adds the code of a release's manual to the project of its examples, as CMAKE_PROJECT_INCLUDE.
file(GLOB snippets ${PROJECT_SOURCE_DIR}/../doc/snippets/*.cc)
add_library(release_snippets OBJECT ${snippets})
target_link_libraries(release_snippets PRIVATE sumac::sumac)

# An old example calls fmt::format through fmt/core.h, which needs this from fmt 12.2 on.
add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
