foreach(example first_program own_structs earth_moon compare_integrators own_policy frame_loop galaxy_merger planets)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE virial_program)
  virial_precompile(${example})
endforeach()

virial_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
virial_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.3)

# The options and the input, which the program and the viewer share.
add_library(virial_setup STATIC virial/files.cpp virial/options.cpp virial/plan.cpp virial/presets.cpp virial/setup.cpp)
target_compile_definitions(virial_setup PRIVATE VIRIAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(virial_setup PUBLIC virial_solvers nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

if(TARGET virial::hdf5)
  target_link_libraries(virial_setup PRIVATE virial::hdf5)
  target_compile_definitions(virial_setup PRIVATE VIRIAL_WITH_HDF5)
endif()

add_executable(virial_cli virial/commands.cpp virial/journey.cpp virial/main.cpp virial/run.cpp virial/time_step.cpp)
virial_add_instances(virial_cli virial/engine.cpp)
set_target_properties(virial_cli PROPERTIES OUTPUT_NAME virial)
target_link_libraries(virial_cli PRIVATE virial_setup virial_gpu)
if(VIRIAL_INSTALL)
  install(TARGETS virial_cli OPTIONAL)
endif()
virial_precompile(virial_setup virial_cli)
virial_unite(virial_setup virial_cli)

add_subdirectory(view)
