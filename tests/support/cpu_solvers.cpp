#include "support/trial.hpp"

std::vector<test::Variant> test::all_solvers() {
    using namespace virial;
    return {{.name = "direct", .solver = Direct{}, .is_exact = true},
            {.name = "barnes-hut", .solver = BarnesHut{.theta = 0.4}, .tolerance = 3e-3},
            {.name = "barnes-hut by tolerance",
             .solver = BarnesHut{.tolerance = 1e-3},
             .tolerance = 1e-3},
            {.name = "fmm", .solver = Fmm{}, .tolerance = 1e-3},
            {.name = "fmm of high order", .solver = Fmm{1e-5}, .tolerance = 1e-5},
            {.name = "auto", .solver = Automatic{}, .tolerance = 1e-3}};
}

std::vector<compiled::EverySolver> test::solvers_to(double tolerance) {
    return {virial::Fmm{tolerance}, virial::BarnesHut{.tolerance = tolerance}};
}
