include(CMakePackageConfigHelpers)

set(virial_cmake_dir ${CMAKE_INSTALL_DATADIR}/cmake/virial)
configure_file(cmake/virial-config.cmake.in virial-config.cmake @ONLY)
write_basic_package_version_file(virial-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/virial DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS virial EXPORT virial-targets)
install(EXPORT virial-targets NAMESPACE virial:: DESTINATION ${virial_cmake_dir})
install(FILES cmake/components.cmake cmake/dispatch.cmake
  ${PROJECT_BINARY_DIR}/virial-config.cmake ${PROJECT_BINARY_DIR}/virial-config-version.cmake
  DESTINATION ${virial_cmake_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Its paths start from the file itself, so that the prefix can be moved.
set(virial_pc_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH virial_pc_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(TOLOWER "${virial_found_packages}" virial_pc_requires)
list(JOIN virial_pc_requires " " virial_pc_requires)
configure_file(cmake/virial.pc.in virial.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/virial.pc DESTINATION ${virial_pc_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
