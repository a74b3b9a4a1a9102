// Without a device, the tests report a skip.
#define DOCTEST_CONFIG_IMPLEMENT
#include "compiled/gpu_call.hpp"

#include <doctest/doctest.h>

#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
    try {
        compiled::require_gpu<3>();
    } catch (const virial::Error& error) {
        std::cout << error.what() << '\n';
        return std::string_view{error.what()}.starts_with("there is no usable CUDA device") ? 77
                                                                                            : 1;
    }
    return doctest::Context{argc, argv}.run();
}
