cmake_minimum_required(VERSION 3.24)
project(virial VERSION 0.1.0 DESCRIPTION "Gravitational N-body simulation" LANGUAGES CXX)

option(VIRIAL_OPENMP "Use OpenMP for threads where it is found" ON)
option(VIRIAL_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(VIRIAL_BUILD_EXAMPLES "Build the examples and the virial program" ${PROJECT_IS_TOP_LEVEL})
option(VIRIAL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VIRIAL_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(GNUInstallDirs)

add_library(virial INTERFACE)
add_library(virial::virial ALIAS virial)
target_compile_features(virial INTERFACE cxx_std_20)
target_include_directories(virial INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(cmake/dependencies.cmake)
if(VIRIAL_INSTALL)
  include(cmake/install.cmake)
endif()

if(VIRIAL_BUILD_EXAMPLES OR VIRIAL_BUILD_TESTS OR VIRIAL_BUILD_BENCHMARKS)
  include(cmake/programs.cmake)
endif()
if(VIRIAL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(VIRIAL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(VIRIAL_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
