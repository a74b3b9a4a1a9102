#include "support/checks.hpp"

#include <virial/core/random.hpp>
#include <virial/simd/inverse_root.hpp>

#include <limits>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("simd");

TEST_CASE_TEMPLATE("inverse roots have their stated accuracy", Real, float, double) {
    constexpr double ulp = std::numeric_limits<Real>::epsilon();
    const auto worst = [](const auto& powers_of) {
        Random random{1};
        double error = 0;
        for (int i = 0; i < 20'000; ++i) {
            const auto x = static_cast<Real>(std::exp2(120 * random.uniform() - 60));
            const auto y = powers_of(simd::Pack<Real>(x));
            const long double exact = 1 / std::sqrt(static_cast<long double>(x));
            error =
                std::max({error, static_cast<double>(std::abs(simd::lanes(y.first)[0] / exact - 1)),
                          static_cast<double>(
                              std::abs(simd::lanes(y.third)[0] / (exact * exact * exact) - 1))});
        }
        return error;
    };
    CHECK(worst(simd::ExactRoot{}) < 5 * ulp);
    CHECK(worst(simd::QuickRoot{}) < (sizeof(Real) == 4 ? 1.3e-6 : 5 * ulp));
    CHECK(worst(simd::RoughRoot{}) < simd::RoughRoot::error<simd::Pack<Real>> + 5 * ulp);
    // The series that AVX-512 uses, from the worst estimates that it may give.
    for (const double miss : {-0x1p-14, 0x1p-14})
        CHECK(worst([=](const auto& x) {
                  return simd::refine<sizeof(Real) == 4 ? 1 : 3>(
                      x, simd::constant<simd::Pack<Real>>(1 + miss) / simd::root(x));
              }) < 5 * ulp);
}

TEST_SUITE_END();
