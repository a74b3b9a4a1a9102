include(CMakePackageConfigHelpers)

set(virial_cmake_dir ${CMAKE_INSTALL_DATADIR}/cmake/virial)
configure_file(cmake/virial-config.cmake.in virial-config.cmake @ONLY)
write_basic_package_version_file(virial-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/virial DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS virial EXPORT virial-targets)
install(EXPORT virial-targets NAMESPACE virial:: DESTINATION ${virial_cmake_dir})
install(FILES cmake/components.cmake
  ${PROJECT_BINARY_DIR}/virial-config.cmake ${PROJECT_BINARY_DIR}/virial-config-version.cmake
  DESTINATION ${virial_cmake_dir})
