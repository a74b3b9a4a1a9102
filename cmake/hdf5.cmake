# Defines virial::hdf5 if HDF5 is found. The arguments go to find_package.
macro(virial_add_hdf5)
  # CMake's module tries HDF5 with the C compiler.
  enable_language(C)
  find_package(HDF5 ${ARGN} COMPONENTS C GLOBAL)
  if(HDF5_FOUND)
    add_library(virial::hdf5 INTERFACE IMPORTED GLOBAL)
    target_link_libraries(virial::hdf5 INTERFACE virial::virial HDF5::HDF5)
  endif()
endmacro()
