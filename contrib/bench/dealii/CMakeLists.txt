find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# A packaged deal.II has little or no SIMD. Its matrix-free code is all templates, so a config.h
# with the machine's vector width is enough to compile it anew.
find_file(SUMAC_DEALII_CONFIG deal.II/base/config.h PATHS ${DEAL_II_INCLUDE_DIRS} NO_DEFAULT_PATH
          NO_CACHE REQUIRED)
file(READ ${SUMAC_DEALII_CONFIG} config)
string(REGEX REPLACE "(#define DEAL_II_VECTORIZATION_WIDTH_IN_BITS) [0-9]+" [[
#if defined(__AVX512F__)
\1 512
#elif defined(__AVX__)
\1 256
#elif defined(__SSE2__)
\1 128
#else
\0
#endif]] config "${config}")
file(CONFIGURE OUTPUT wide/deal.II/base/config.h CONTENT "${config}" @ONLY)

list(JOIN SUMAC_DEGREES "," degrees)
add_executable(sumac-peer-dealii bp5_and_sip.cc gauss.cc main.cc measure.cc stokes.cc)
target_include_directories(sumac-peer-dealii PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
target_include_directories(sumac-peer-dealii SYSTEM BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/wide)
target_compile_definitions(sumac-peer-dealii PRIVATE PEER_DEGREES=${degrees}
                                                     FE_EVAL_FACTORY_DEGREE_MAX=1)
target_compile_options(sumac-peer-dealii PRIVATE -march=${SUMAC_ARCH} -ffp-contract=fast
                                                 -fno-math-errno)
target_link_libraries(sumac-peer-dealii PRIVATE sumac_dealii CLI11::CLI11 fmt::fmt
                                                nlohmann_json::nlohmann_json)
# The templates call deal.II's own dependencies, such as TBB.
target_link_libraries(sumac-peer-dealii PRIVATE ${DEAL_II_LIBRARIES_RELEASE})
target_link_options(sumac-peer-dealii PRIVATE LINKER:--as-needed)
# GCC 12 warns of its own AVX-512 intrinsics wherever deal.II uses them.
target_compile_options(sumac-peer-dealii PRIVATE
                       "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
# Unrolling is one of deal.II's own release flags.
set_source_files_properties(bp5_and_sip.cc gauss.cc stokes.cc
                            PROPERTIES COMPILE_OPTIONS -funroll-loops)
set_source_files_properties(measure.cc PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
# The library must not pick up our inline functions, which were compiled for the other width.
set_target_properties(sumac-peer-dealii PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                   VISIBILITY_INLINES_HIDDEN ON)
