# The library in other people's builds: with their flags, and through each way of getting it.
if(MSVC)
  return()
endif()

function(add_consumer name)
  add_executable(${name} consumers/${name}.cpp)
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_consumer(memory)
target_link_libraries(memory PRIVATE virial_solvers)
virial_precompile(memory)
add_consumer(fast_math -ffast-math)
add_consumer(no_exceptions -fno-exceptions -fno-rtti -O0)
set_tests_properties(no_exceptions PROPERTIES PASS_REGULAR_EXPRESSION "handled: body 3: mass")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(mixed_isa consumers/mixed_main.cpp)
  set(narrow_arch x86-64)
  set(wide_arch x86-64-v3)
  foreach(part narrow wide)
    add_library(mixed_${part} OBJECT consumers/mixed_part.cpp)
    target_compile_definitions(mixed_${part} PRIVATE PART=${part})
    target_compile_options(mixed_${part} PRIVATE -O0 -march=${${part}_arch})
    target_link_libraries(mixed_${part} PUBLIC virial::virial virial_warnings)
    target_link_libraries(mixed_isa PRIVATE mixed_${part})
  endforeach()
  add_test(NAME mixed_isa COMMAND mixed_isa)
  set_tests_properties(mixed_isa PROPERTIES SKIP_RETURN_CODE 77)
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(ways add_subdirectory FetchContent)
if(VIRIAL_INSTALL)
  list(APPEND ways find_package)
  add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  set_tests_properties(install PROPERTIES FIXTURES_SETUP find_package)
endif()
foreach(how ${ways})
  add_test(NAME ${how} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumers/project ${CMAKE_CURRENT_BINARY_DIR}/${how}
    --build-generator ${CMAKE_GENERATOR} --build-noclean
    --build-options -DHOW=${how} -DVIRIAL_SOURCE=${PROJECT_SOURCE_DIR} -DCMAKE_PREFIX_PATH=${prefix}
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    --test-command consumer)
  set_tests_properties(${how} PROPERTIES FIXTURES_REQUIRED ${how})
endforeach()
