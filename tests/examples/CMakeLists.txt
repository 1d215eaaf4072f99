# sumac_check_example(NAME RANKS TARGET [ARGS argument...] [TOLERANCE t] EXPECT "label=value"...)
# runs a program, and compares the number that it prints after each "label:" with the value, to a
# relative t, or 1e-9.
function(sumac_check_example name ranks target)
  cmake_parse_arguments(PARSE_ARGV 3 check "" TOLERANCE "ARGS;EXPECT")
  list(TRANSFORM check_EXPECT PREPEND --expect=)
  if(DEFINED check_TOLERANCE)
    list(APPEND check_EXPECT --tolerance=${check_TOLERANCE})
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME ${name} WORKING_DIRECTORY ${folder}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_numbers.py
                   ${check_EXPECT} -- ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                   $<TARGET_FILE:${target}> ${check_ARGS})
  sumac_allow_ranks(${name} ${ranks})
endfunction()

foreach(ranks 1 2 3)
  sumac_check_example(Example.poisson_on_${ranks} ${ranks} example-poisson
                      EXPECT "L2 norm=2.600528039373732")
endforeach()

set(octagon "L2 norm=0.8472169337037344" "H1 seminorm=2.391991569509276")
sumac_check_example(Example.nonlinear_poisson_with_cg 1 example-nonlinear_poisson
                    ARGS cg EXPECT ${octagon})
sumac_check_example(Example.nonlinear_poisson_with_richardson 2 example-nonlinear_poisson
                    ARGS richardson EXPECT ${octagon})
sumac_check_example(Example.plate 3 example-plate
                    EXPECT "L2 norm=3.131446141361928" "H1 seminorm=2.30753176521082")
sumac_check_example(Example.elasticity 2 example-elasticity
                    EXPECT "L2 norm=0.03651078089245564" "Compliance=0.04157625015969146")
add_test(NAME Example.neo_hookean_converges_quadratically
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_quadratic.py
                 $<TARGET_FILE:example-neo_hookean>)
sumac_allow_ranks(Example.neo_hookean_converges_quadratically 1)

# Between the radii a and b the temperature falls by T, as ln(b / r). With L = ln(b / a), the hoop
# stress is E alpha T (1 - 2 L c^2 / (b^2 - a^2)) / (2 (1 - nu) L), with c = b at a and c = a at b.
sumac_check_example(Example.thermo_elasticity 2 example-thermo_elasticity
                    EXPECT "the bore=-209.8" "the skin=133.0")

# The shear stress is k c / r, where k is the yield stress in shear and c the radius of the plastic
# zone. So the force is k c 5 pi / 2, and the rod has moved by k c ln(2) / mu, plus
# 3 k (c ln(c / 10) - c + 10) / H once c > 10. The last step is elastic.
sumac_check_example(Example.plasticity 2 example-plasticity
                    EXPECT "0.01 mm=8.72" "0.03 mm=14.3" "0.05 mm=15.9" "0.07 mm=17.2"
                           "0.065 mm=12.9")

foreach(ranks 1 3)
  sumac_check_example(Example.helmholtz_on_${ranks} ${ranks} example-helmholtz
                      EXPECT "343 DoFs=0.02054393316379366" "2197 DoFs=0.02052685135688787"
                             "15625 DoFs=0.02052610101236109" "117649 DoFs=0.02052608114842927")
  sumac_check_example(Example.adaptivity_on_${ranks} ${ranks} example-adaptivity
                      EXPECT "Rate in DoFs=1")
endforeach()

# The value is the sum of the solution's Fourier series.
foreach(ranks 1 3)
  sumac_check_example(Example.petsc_on_${ranks} ${ranks} example-petsc
                      EXPECT "the matrix=0.03352320570972633" "the shell=0.03352320570972633")
endforeach()

# The values are those of the literature, to the digits that are printed.
sumac_check_example(Example.stokes 3 example-stokes EXPECT "Velocity at the center=-0.2052")
sumac_check_example(Example.heated_cavity 2 example-heated_cavity
                    EXPECT "Ra = 1000=1.118" "Ra = 10000=2.245" "Ra = 100000=4.522")

# The values are those that deal.II's step-74 prints.
foreach(ranks 1 3)
  sumac_check_example(Example.interior_penalty_on_${ranks} ${ranks} example-interior_penalty
                      EXPECT "L2 error on 16 cells=1.933e-3" "H1 error on 16 cells=1.061e-1"
                             "L2 error on 64 cells=9.605e-5" "H1 error on 64 cells=8.995e-3"
                             "L2 error on 256 cells=5.606e-6" "H1 error on 256 cells=9.018e-4"
                             "L2 error on 1024 cells=3.484e-7" "H1 error on 1024 cells=1.071e-4")
endforeach()

# Elastic waves have the speed c = sqrt((K + 4 mu / 3) / rho), and plastic ones b = sqrt(K / rho). The
# metal yields at the velocity w = c Y / (2 mu). So a piston at the velocity v feels the pressure
# rho (c w + b (v - w)), and rho c v less once it has stopped.
sumac_check_example(Example.impact 1 example-impact TOLERANCE 0.05
                    EXPECT "400 ns=968.9" "800 ns=-68.3" "1000 ns=-68.3")
sumac_check_example(Example.impact_resumes_on_3 3 example-impact ARGS ../Example.impact/impact.h5
                    TOLERANCE 0.05 EXPECT "1000 ns=-68.3")
set_tests_properties(Example.impact PROPERTIES FIXTURES_SETUP impact_checkpoint)
set_tests_properties(Example.impact_resumes_on_3 PROPERTIES FIXTURES_REQUIRED impact_checkpoint)

sumac_check_example(Example.stirring 2 example-stirring TOLERANCE 0.02
                    EXPECT " stirred=1" "unstirred=1")

# With D(x) = J0(x) - 2 mu J1(x) / ((lambda + 2 mu) x), the pressure at the center is the sum of
# 2 (J0(x) - 1) exp(-x^2 t) / (x D'(x)) over the positive roots of D.
sumac_check_example(Example.consolidation 2 example-consolidation TOLERANCE 0.01
                    EXPECT "t = 0.05=1.1974" "t = 0.1=1.1288" "t = 0.2=0.8015")

sumac_check_example(Example.advection 2 example-advection EXPECT Rate=3)
sumac_check_example(Example.own_dof_handler 2 example-own_dof_handler
                    EXPECT "L2 norm=0.02052685135688787")
set_tests_properties(Example.own_dof_handler PROPERTIES FAIL_REGULAR_EXPRESSION p8est)

set(heat_backward-euler "L2 norm=1.806658954717001" "H1 seminorm=2.064279340320055"
                        "Integral=2.356759994004824")
set(heat_crank-nicolson "L2 norm=1.796155616818614" "H1 seminorm=2.053303809898591"
                        "Integral=2.34422789427882")
foreach(scheme backward-euler crank-nicolson)
  foreach(solver cg richardson)
    sumac_check_example(Example.heat_${scheme}_${solver} 1 example-heat ARGS ${scheme} ${solver}
                        EXPECT Steps=20 ${heat_${scheme}})
  endforeach()
endforeach()
sumac_check_example(Example.heat_on_3 3 example-heat EXPECT Steps=20 ${heat_crank-nicolson})

# These are the errors that deal.II's step-67 has published.
sumac_check_example(Example.euler 2 example-euler TOLERANCE 0.05
                    EXPECT "the density=1.37e-6" "the momentum=2.252e-6" "the energy=4.153e-6")
