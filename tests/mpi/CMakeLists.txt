add_executable(mpi_tests forces.cpp main.cpp runs.cpp)
target_link_libraries(mpi_tests PRIVATE test_support virial_solvers virial::mpi)
virial_unite(mpi_tests)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(ranks 1 2 3 8)
  add_test(NAME mpi_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:mpi_tests>)
endforeach()

add_executable(mpi_refused EXCLUDE_FROM_ALL)
file(CONFIGURE OUTPUT refused.cpp CONTENT [[
#include <virial/mpi/distributed.hpp>
#include <virial/simulation.hpp>
static_assert(sizeof(virial::Simulation<3, virial::mpi::Distributed<virial::Fmm>, virial::BlockVerlet>) > 0);
]])
target_sources(mpi_refused PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/refused.cpp)
target_link_libraries(mpi_refused PRIVATE virial::mpi)
add_test(NAME mpi_refused COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target mpi_refused)
set_tests_properties(mpi_refused PROPERTIES PASS_REGULAR_EXPRESSION "this integrator cannot be distributed")

if(TARGET virial_mpi)
  add_test(NAME mpi_example COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:over_ranks>)
  set_tests_properties(mpi_example PROPERTIES PASS_REGULAR_EXPRESSION "energy drift -?[0-9.]+e-0[5-9]")
endif()

get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES LABELS mpi TIMEOUT 300 RUN_SERIAL ON ENVIRONMENT OMP_NUM_THREADS=1)

add_doc_test(docs_mpi_code "virial_solvers;virial::mpi" mpi)
if(TARGET docs_mpi_code)
  add_dependencies(mpi_tests docs_mpi_code)
endif()
