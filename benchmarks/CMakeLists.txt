set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
virial_require(benchmark https://github.com/google/benchmark.git v1.9.1)
find_package(OpenMP REQUIRED COMPONENTS CXX)

foreach(suite files solvers steps)
  add_executable(bench_${suite} ${suite}.cpp)
  target_link_libraries(bench_${suite} PRIVATE virial_solvers benchmark::benchmark OpenMP::OpenMP_CXX)
  target_include_directories(bench_${suite} PRIVATE ../tests)
endforeach()
target_link_libraries(bench_files PRIVATE virial::hdf5)

if(TARGET virial::mpi)
  add_executable(bench_ranks ranks.cpp)
  target_link_libraries(bench_ranks PRIVATE virial_solvers virial::mpi)
endif()

add_executable(bench_sweep sweep/main.cpp sweep/bodies.cpp sweep/forces.cpp sweep/steps.cpp)
target_link_libraries(bench_sweep PRIVATE virial_solvers)
