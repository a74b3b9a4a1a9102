virial_require(doctest https://github.com/doctest/doctest.git v2.4.12)
virial_require(rapidcheck https://github.com/emil-e/rapidcheck.git
  ff6af6fc683159deb51c543b065eba14dfcf329b)
find_package(Threads REQUIRED)
find_package(glm QUIET)
find_package(Python3 COMPONENTS Interpreter)

set(VIRIAL_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Other people's input files. Without them, the tests of published values are skipped")

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE virial_program doctest::doctest)
target_compile_definitions(test_support INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

# Everything that depends on the instruction set's kernels, and little else.
add_library(conformance OBJECT
  support/trial.cpp solvers/conformance.cpp solvers/hard_inputs.cpp solvers/tolerance.cpp)
virial_add_instances(conformance support/trial_instance.cpp)
target_link_libraries(conformance PUBLIC test_support virial_solvers rapidcheck Threads::Threads)
add_executable(kernel_tests
  support/cpu_solvers.cpp diagnostics/diagnostics.cpp integrators/conformance.cpp
  simd/inverse_root.cpp simd/lanes.cpp solvers/barnes_hut.cpp)
target_link_libraries(kernel_tests PRIVATE conformance virial_no_gpu)

add_executable(library_tests
  core/bodies.cpp io/text.cpp models/models.cpp physics/expansion.cpp
  physics/kernels.cpp realtime/frame_clock.cpp realtime/real_time.cpp
  simulation/gravity.cpp simulation/state.cpp simulation/time.cpp tree/tree.cpp)

# Most of these share one type of simulation, so they are compiled together.
add_executable(science_tests
  events/events.cpp forces/fields.cpp integrators/block_verlet.cpp integrators/planets.cpp
  io/checkpoint.cpp io/formats.cpp io/published.cpp models/elements.cpp models/galaxies.cpp)
target_compile_definitions(science_tests PRIVATE
  VIRIAL_DATA_DIR="${VIRIAL_DATA_DIR}" VIRIAL_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Compiles the cpp blocks of some pages.
function(add_doc_test name library)
  if(NOT Python3_FOUND OR NOT glm_FOUND)
    return()
  endif()
  list(TRANSFORM ARGN REPLACE "^([a-z_]+)$" "docs/\\1" OUTPUT_VARIABLE pages)
  list(TRANSFORM pages REPLACE "^(.+)$" "${PROJECT_SOURCE_DIR}/\\1.md")
  set(script ${PROJECT_SOURCE_DIR}/tests/docs/extract.py)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${script} ${pages}
    COMMAND Python3::Interpreter -B ${script} ${name}.cpp ${pages})
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${library} glm::glm)
  target_compile_options(${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0 -w>)
endfunction()

function(add_suites program)
  target_link_libraries(${program} PRIVATE test_main virial_solvers rapidcheck Threads::Threads)
  foreach(suite ${ARGN})
    add_test(NAME ${suite} COMMAND ${program} --test-suite=${suite})
    set_tests_properties(${suite} PROPERTIES LABELS ${program})
  endforeach()
endfunction()
add_suites(kernel_tests solvers hard_inputs tolerance diagnostics integrators simd)
add_suites(library_tests core io models physics realtime simulation tree)
add_suites(science_tests blocks checkpoints equilibrium events formats planets published systems)
set_tests_properties(published PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")

virial_precompile(conformance kernel_tests library_tests science_tests)
virial_unite(conformance kernel_tests library_tests science_tests)
set_target_properties(library_tests science_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

include(consumers/consumers.cmake)
if(TARGET virial::mpi)
  add_subdirectory(mpi)
endif()
if(TARGET virial::cuda)
  add_subdirectory(cuda)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND TARGET virial::hdf5)
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()

if(VIRIAL_BUILD_EXAMPLES)
  function(add_example_test example expected)
    add_test(NAME example_${example} COMMAND ${example})
    set_tests_properties(example_${example} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
  endfunction()
  add_example_test(first_program "energy drift -?[0-9.]+e-0[5-9]")
  if(TARGET engine)
    add_example_test(engine "at \\(1.00, -?0.0[0-9]\\)")
  endif()
  add_example_test(earth_moon "27\\.[0-9] days")
  add_example_test(compare_integrators "verlet +1.1e-03 +1.1e-03 +1.1e-03")
  add_example_test(own_policy "at \\(-?0, 10\\). energy drift -?[0-9]e-0[6-9]")

  add_example_test(galaxy_merger "within [0-4]\\.[0-9]. energy drift -?[0-9]e-0[3-9]")
  add_example_test(planets "adds 43 arcseconds.*Comet hits the Sun")
  add_example_test(frame_loop "[1-9][0-9]* impacts .* off by -?[0-9]e-0[4-9]")

  if(Python3_FOUND AND UNIX)
    add_test(NAME program COMMAND Python3::Interpreter -B
      ${CMAKE_CURRENT_SOURCE_DIR}/program/test_program.py $<TARGET_FILE:virial_cli>)
    add_test(NAME runs COMMAND Python3::Interpreter -B
      ${CMAKE_CURRENT_SOURCE_DIR}/program/test_runs.py $<TARGET_FILE:virial_cli>)
    find_program(XVFB_RUN xvfb-run)
    if(TARGET virial_view AND XVFB_RUN)
      add_test(NAME viewer COMMAND ${XVFB_RUN} -a $<TARGET_FILE:Python3::Interpreter>
        ${CMAKE_CURRENT_SOURCE_DIR}/program/test_viewer.py $<TARGET_FILE:virial_view> $<TARGET_FILE:virial_cli>)
      set_tests_properties(viewer PROPERTIES COST 100)
    endif()
  endif()
endif()

if(Python3_FOUND)
  add_test(NAME sources COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/program/test_sources.py)
endif()
add_doc_test(docs_code virial_solvers README guide building policies own_policies planets integrators files checkpoints realtime)

# `./dev test` builds this target and runs the tests without the label apps. `./dev apps` does the rest.
add_custom_target(core_tests DEPENDS kernel_tests library_tests science_tests)
foreach(target memory fast_math no_exceptions mixed_isa virial_cli)
  if(TARGET ${target})
    add_dependencies(core_tests ${target})
  endif()
endforeach()
get_property(app_tests DIRECTORY PROPERTY TESTS)
list(FILTER app_tests INCLUDE REGEX "^(example_.*|viewer|builds|tbb)$")
if(app_tests)
  set_tests_properties(${app_tests} PROPERTIES LABELS apps)
endif()

# Tests run side by side, where threads that spin while they wait would starve one another.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=PASSIVE)
