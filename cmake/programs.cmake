# Settings for the project's own programs. None of them reaches a consumer of the library.
set(VIRIAL_ARCH "" CACHE STRING "The -march of the project's own programs, such as native")
option(VIRIAL_WERROR "Treat warnings in the project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(virial_warnings INTERFACE)
add_library(virial_program INTERFACE)
target_link_libraries(virial_program INTERFACE virial::virial virial_warnings)
if(MSVC)
  target_compile_options(virial_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:/bigobj;/utf-8>")
else()
  set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${VIRIAL_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
    list(APPEND warnings -Wno-c2y-extensions) # The macros of doctest and Google Benchmark use __COUNTER__.
  endif()
  target_compile_options(virial_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${VIRIAL_WERROR}>>:--Werror=all-warnings>)
  target_compile_options(virial_program INTERFACE
    $<$<BOOL:${VIRIAL_ARCH}>:$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-march=${VIRIAL_ARCH}>)
endif()

# The dependencies' headers, precompiled once for all the programs. None of ours is among them:
# g++ 12 can misjudge a concept that it has read from a precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(virial_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(virial_precompiled PRIVATE virial_program)
target_precompile_headers(virial_precompiled PRIVATE
  <Eigen/Core> <xsimd/xsimd.hpp> <filesystem> <fstream> <functional> <variant>)

function(virial_precompile)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM virial_precompiled)
  endforeach()
endfunction()

# Compiles a target's sources several at a time, so that they share the library's instances.
function(virial_unite)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
  if(VIRIAL_LINT)
    set_target_properties(${ARGN} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# Finds a package that only the programs need, or else downloads it.
macro(virial_require package repository tag)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag})
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

# Adds `source` to `target` once for each dimension, so that the two compile side by side.
# A further argument is the instances' extension.
function(virial_add_instances target source)
  set(extension ${ARGN} cpp)
  list(GET extension 0 extension)
  foreach(dim 2 3)
    cmake_path(ABSOLUTE_PATH source)
    set(instance  ${CMAKE_CURRENT_BINARY_DIR}/${target}_${dim}d.${extension})
    file(CONFIGURE OUTPUT ${instance} CONTENT [[
#define VIRIAL_DIM @dim@
#include "@source@"
]] @ONLY)
    target_sources(${target} PRIVATE ${instance})
    set_source_files_properties(${instance} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endforeach()
endfunction()

# The solvers, compiled once for the programs, the tests and the benchmarks.
add_library(virial_solvers STATIC EXCLUDE_FROM_ALL)
virial_add_instances(virial_solvers examples/compiled/solvers.cpp)
target_include_directories(virial_solvers PUBLIC examples)
target_link_libraries(virial_solvers PUBLIC virial_program)
virial_precompile(virial_solvers)

# The solvers of compiled/gpu.hpp: virial_gpu is the real ones where there are any.
add_library(virial_no_gpu STATIC EXCLUDE_FROM_ALL examples/compiled/no_gpu.cpp)
target_link_libraries(virial_no_gpu PUBLIC virial_solvers)
virial_precompile(virial_no_gpu)
if(TARGET virial::cuda)
  add_library(virial_gpu STATIC EXCLUDE_FROM_ALL)
  virial_add_instances(virial_gpu examples/compiled/gpu.cpp cu)
  target_link_libraries(virial_gpu PUBLIC virial_solvers PRIVATE virial::cuda)
  target_compile_definitions(virial_gpu PRIVATE VIRIAL_DEVICE_ONLY)
  target_compile_options(virial_gpu PRIVATE --Werror=cross-execution-space-call -Xptxas=--warn-on-spills)
else()
  add_library(virial_gpu ALIAS virial_no_gpu)
endif()
