# The kernels of AnyElement. Multigrid halves the degree, so it also needs the degrees that this
# leads to.
set(degrees ${SUMAC_DEGREES})
foreach(degree IN LISTS SUMAC_DEGREES)
  while(degree GREATER 1)
    math(EXPR degree "${degree} / 2")
    list(APPEND degrees ${degree})
  endwhile()
endforeach()
list(REMOVE_DUPLICATES degrees)
list(SORT degrees)
list(JOIN degrees "," degrees_in_text)

add_library(sumac_light_elements OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(sumac_light_elements PRIVATE sumac::sumac)
sumac_optimize_lightly(sumac_light_elements)
sumac_sources(sumac_light_elements elements residual_terms.cc stock_terms.cc)
sumac_sources(sumac_light_elements tables flow_table.cc kernel_table.cc)
set_source_files_properties(flow_table.cc kernel_table.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS SUMAC_BUILT_DEGREES=${degrees_in_text})

add_library(sumac_elements STATIC $<TARGET_OBJECTS:sumac_light_elements>)
add_library(sumac::elements ALIAS sumac_elements)
target_link_libraries(sumac_elements PUBLIC sumac::sumac)
set_target_properties(sumac_elements PROPERTIES SUMAC_BUILT_DEGREES "${degrees}")
if(NOT SUMAC_BUILD_ELEMENTS)
  set_target_properties(sumac_elements PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Compiles a class template of NAME_kernels.h in both precisions, with a file for each degree.
function(sumac_compile_kernels target name template)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(degree IN LISTS degrees)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}_degree_${degree}.cc)
    set(instance "template struct sumac::detail::compiled::${template}<${degree}")
    file(CONFIGURE OUTPUT ${file} CONTENT
         "#include \"${name}_kernels.h\"\n${instance}, double>;\n${instance}, float>;\n")
    sumac_sources(${target} ${name}_degree_${degree} ${file})
  endforeach()
endfunction()

sumac_compile_kernels(sumac_elements solver SolverKernels)
sumac_compile_kernels(sumac_light_elements light LightKernels)

foreach(degree 2 3 4)
  if(degree IN_LIST degrees)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/flow_degree_${degree}.cc)
    set(instance "template struct sumac::detail::compiled::FlowKernels<${degree}>")
    file(CONFIGURE OUTPUT ${file} CONTENT "#include \"flow_kernels.h\"\n${instance};\n")
    sumac_sources(sumac_elements flow_degree_${degree} ${file})
  endif()
endforeach()
