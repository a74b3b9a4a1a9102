add_executable(fuzz_readers readers.cpp)
target_link_libraries(fuzz_readers PRIVATE virial_program virial::hdf5)
target_compile_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
