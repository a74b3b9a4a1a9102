# The same tests twice: on Thrust's host back end, and on a GPU.
add_library(thrust_on_host INTERFACE)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE thrust_dirs)
target_include_directories(thrust_on_host SYSTEM INTERFACE ${thrust_dirs} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(thrust_on_host INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)

add_library(gpu_solvers OBJECT gpu_solvers.cpp)
target_link_libraries(gpu_solvers PRIVATE conformance)
virial_precompile(gpu_solvers)

add_executable(cuda_host_tests resident.cpp)
virial_add_instances(cuda_host_tests ${PROJECT_SOURCE_DIR}/examples/compiled/gpu.cpp)
target_link_libraries(cuda_host_tests PRIVATE conformance gpu_solvers test_main thrust_on_host)
add_doc_test(docs_cuda_code "virial_solvers;thrust_on_host" cuda)
if(TARGET docs_cuda_code)
  add_dependencies(cuda_host_tests docs_cuda_code)
endif()

file(CONFIGURE OUTPUT resident.cu CONTENT "#include \"@CMAKE_CURRENT_SOURCE_DIR@/resident.cpp\"\n" @ONLY)
add_executable(cuda_gpu_tests gpu_main.cpp ${CMAKE_CURRENT_BINARY_DIR}/resident.cu)
target_link_libraries(cuda_gpu_tests PRIVATE conformance gpu_solvers virial_gpu virial::cuda)

foreach(place host gpu)
  foreach(suite solvers hard_inputs tolerance resident)
    add_test(NAME cuda_${place}_${suite} COMMAND cuda_${place}_tests --test-suite=${suite})
    set_tests_properties(cuda_${place}_${suite} PROPERTIES
      LABELS cuda SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=PASSIVE)
  endforeach()
endforeach()
set_tests_properties(cuda_host_tolerance PROPERTIES COST 100)

if(TARGET virial_cli AND Python3_FOUND)
  add_test(NAME cuda_program COMMAND Python3::Interpreter -B
    ${PROJECT_SOURCE_DIR}/tests/program/test_gpu.py $<TARGET_FILE:virial_cli>)
  set_tests_properties(cuda_program PROPERTIES LABELS cuda)
endif()

add_executable(bench_gpu EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/gpu.cu)
target_link_libraries(bench_gpu PRIVATE test_support virial::cuda)
add_custom_target(cuda_tests DEPENDS cuda_host_tests cuda_gpu_tests)
