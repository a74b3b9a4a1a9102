set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
virial_require(benchmark https://github.com/google/benchmark.git v1.9.1)
find_package(OpenMP REQUIRED COMPONENTS CXX)

foreach(suite solvers steps)
  add_executable(bench_${suite} ${suite}.cpp)
  target_link_libraries(bench_${suite} PRIVATE virial_program benchmark::benchmark OpenMP::OpenMP_CXX)
endforeach()
