function(virial_copy_settings from to)
  foreach(property CXX_STANDARD CXX_EXTENSIONS COMPILE_FEATURES COMPILE_FLAGS CXX_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN)
    get_target_property(value ${from} ${property})
    if(NOT value STREQUAL "value-NOTFOUND")
      set_property(TARGET ${to} PROPERTY ${property} ${value})
    endif()
  endforeach()
endfunction()

# virial_add_dispatch(TARGET SOURCE...) compiles the sources for SSE2, AVX2 and AVX-512, with the
# target's own settings, for virial::dispatch to choose from. Outside x86-64 Linux it compiles them once.
function(virial_add_dispatch target)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_sources(${target} PRIVATE ${ARGN})
    return()
  endif()
  set(sse2_architecture xsimd::sse2)
  set(avx2_architecture "xsimd::fma3<xsimd::avx2>")
  set(avx2_flags -mavx2 -mfma)
  set(avx512_architecture xsimd::avx512bw)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  target_compile_definitions(${target} PRIVATE VIRIAL_DISPATCH)

  foreach(level sse2 avx2 avx512)
    set(part ${target}_${level})
    if(TARGET ${part})
      target_sources(${part} PRIVATE ${ARGN})
      continue()
    endif()
    add_library(${part} OBJECT EXCLUDE_FROM_ALL ${ARGN})
    cmake_language(EVAL CODE "cmake_language(DEFER CALL virial_copy_settings ${target} ${part})")
    set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${part} PRIVATE virial::virial)
    target_include_directories(${part} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${part} PRIVATE
      $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS> "VIRIAL_DISPATCH_TO=${${level}_architecture}")
    target_compile_options(${part} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> ${${level}_flags}
      -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

    # The linker keeps one copy of each inline function, such as those of std::vector, and might
    # keep the widest. So each level gets its own.
    set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${part}_$<CONFIG>.o)
    add_custom_command(OUTPUT ${sealed} DEPENDS ${part} $<TARGET_OBJECTS:${part}> COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -Wl,--force-group-allocation $<TARGET_OBJECTS:${part}> -o ${sealed}
      COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=*11CompiledForI* ${sealed})
    target_sources(${target} PRIVATE ${sealed})
  endforeach()
endfunction()
