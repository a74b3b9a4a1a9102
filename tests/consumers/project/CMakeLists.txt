# A user's project, which gets virial in the way that HOW names.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(HOW STREQUAL "find_package")
  find_package(virial 0.1 REQUIRED)
elseif(HOW STREQUAL "add_subdirectory")
  add_subdirectory(${VIRIAL_SOURCE} virial)
else()
  include(FetchContent)
  FetchContent_Declare(virial SOURCE_DIR ${VIRIAL_SOURCE})
  FetchContent_MakeAvailable(virial)
endif()

if(NOT HOW STREQUAL "find_package")
  get_property(built DIRECTORY ${VIRIAL_SOURCE} PROPERTY SUBDIRECTORIES)
  if(built)
    message(FATAL_ERROR "as a subproject, virial builds ${built}")
  endif()
endif()

add_executable(consumer ${VIRIAL_SOURCE}/examples/earth_moon.cpp)
target_link_libraries(consumer PRIVATE virial::virial)
