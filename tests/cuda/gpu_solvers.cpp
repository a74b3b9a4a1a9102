#include "support/trial.hpp"

std::vector<test::Variant> test::all_solvers() {
    return {{.name = "cuda-direct", .solver = compiled::GpuDirect{}, .is_exact = true},
            {.name = "cuda-tree", .solver = compiled::GpuTree{}, .tolerance = 1e-3}};
}

std::vector<compiled::EverySolver> test::solvers_to(double tolerance) {
    return {compiled::GpuTree{tolerance}};
}
