# The opt-in components. Each macro defines its target if it finds what that needs. They run in the
# consumer's project, because what they find depends on its compilers.
set(virial_components hdf5 cuda mpi tbb)

macro(virial_define_component name)
  add_library(virial::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(virial::${name} INTERFACE virial::virial ${ARGN})
endmacro()

macro(virial_find_hdf5)
  # CMake's module tries HDF5 with the C compiler.
  enable_language(C)
  find_package(HDF5 QUIET COMPONENTS C GLOBAL)
  if(HDF5_FOUND)
    virial_define_component(hdf5 HDF5::HDF5)
  endif()
endmacro()

macro(virial_find_tbb)
  find_package(TBB QUIET NO_MODULE GLOBAL)
  if(TBB_FOUND)
    virial_define_component(tbb TBB::tbb)
  endif()
endmacro()

macro(virial_find_mpi)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX GLOBAL)
  if(MPI_CXX_FOUND)
    virial_define_component(mpi MPI::MPI_CXX)
  endif()
endmacro()

macro(virial_find_cuda)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    find_package(CUDAToolkit QUIET GLOBAL)
  endif()
  if(CMAKE_CUDA_COMPILER AND CUDAToolkit_FOUND)
    # CMake knows nvcc's C++20 only from 3.25.2 on.
    if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
      set(virial_cuda_standard -std=c++20)
    endif()
    virial_define_component(cuda CUDA::cudart_static)
    target_compile_options(virial::cuda INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr;--extended-lambda;${virial_cuda_standard}>")
    get_target_property(virial_links virial::virial INTERFACE_LINK_LIBRARIES)
    if(virial_links MATCHES "OpenMP")
      target_compile_options(virial::cuda INTERFACE
        $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
    endif()
  endif()
endmacro()
