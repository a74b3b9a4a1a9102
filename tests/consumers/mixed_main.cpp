// Two source files with different -march in one program: each must run its own kernels.
#include <array>
#include <cmath>
#include <iostream>
#include <string_view>

const char* narrow(double* accelerations);
const char* wide(double* accelerations);

int main() {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 77;
    std::array<double, 64> a{};
    std::array<double, 64> b{};
    const std::string_view narrow_name = narrow(a.data());
    const std::string_view wide_name = wide(b.data());
    std::cout << narrow_name << '\n' << wide_name << '\n';
    for (std::size_t i = 0; i < a.size(); ++i)
        if (!(std::abs(a[i] - b[i]) < 1e-4)) return 1;
    // Another width adds in another order, so equal bits would mean a shared kernel.
    return a != b && narrow_name.find("sse2") != std::string_view::npos &&
                   wide_name.find("avx2") != std::string_view::npos
               ? 0
               : 1;
}
