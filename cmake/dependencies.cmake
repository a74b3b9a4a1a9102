# The library's dependencies: the consumer's own target, else an installed package, else a pinned
# download.
include(FetchContent)

# The packages that an installed virial has to find again.
set(virial_found_packages "")

function(virial_use_headers package target least_version repository tag include_dir folder)
  if(NOT TARGET ${target})
    # Both packages refuse a request for an older major version, so the version is checked here.
    find_package(${package} QUIET NO_MODULE GLOBAL)
    if(${package}_FOUND AND ${package}_VERSION VERSION_LESS least_version)
      message(FATAL_ERROR
        "virial needs ${package} ${least_version} or later, but found ${${package}_VERSION}")
    endif()
  endif()
  if(TARGET ${target})
    # Not linked: Debian's xsimd target names a library, xtl, that its package does not find.
    target_include_directories(virial SYSTEM INTERFACE
      $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
    set(virial_found_packages ${virial_found_packages} ${package} PARENT_SCOPE)
    return()
  endif()

  # Only the headers are wanted. A SOURCE_SUBDIR that does not exist keeps the project's build out.
  string(TOLOWER ${package} name)
  FetchContent_Declare(${name}
    GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  set(headers ${${name}_SOURCE_DIR}/${include_dir})
  set(bundled ${CMAKE_INSTALL_INCLUDEDIR}/virial-dependencies)
  target_include_directories(virial SYSTEM INTERFACE
    $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:${bundled}>)
  if(VIRIAL_INSTALL)
    install(DIRECTORY ${headers}/${folder} DESTINATION ${bundled})
  endif()
endfunction()

virial_use_headers(Eigen3 Eigen3::Eigen 3.4 https://gitlab.com/libeigen/eigen.git 3.4.0 . Eigen)
virial_use_headers(xsimd xsimd 8.1 https://github.com/xtensor-stack/xsimd.git 14.0.0 include xsimd)

if(VIRIAL_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
endif()
if(VIRIAL_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(virial INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
elseif(VIRIAL_OPENMP)
  message(STATUS "virial: OpenMP was not found, so the default executor has one thread")
endif()
