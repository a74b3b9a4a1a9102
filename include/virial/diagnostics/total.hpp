#pragma once

#include <virial/core/summation.hpp>
#include <virial/simd/pack.hpp>

namespace virial::detail::inline VIRIAL_ISA {

template <SummationPolicy Summation>
using PackSum = typename Summation::template Sum<simd::Pack<double>>;

/// Merges partial sums without losing what they compensated.
template <SummationPolicy Summation>
class Total {
public:
    VIRIAL_NOINLINE void add(const PackSum<Summation>& part) {
        for (const double lane : simd::lanes(part.leading())) sum_.add(lane);
        for (const double lane : simd::lanes(part.remainder())) sum_.add(lane);
    }
    void add(const Total& part) {
        sum_.add(part.sum_.leading());
        sum_.add(part.sum_.remainder());
    }
    [[nodiscard]] double value() const { return opaque(sum_.leading()) + opaque(sum_.remainder()); }

    static double of(const PackSum<Summation>& part) {
        Total total;
        total.add(part);
        return total.value();
    }

private:
    typename Summation::template Sum<double> sum_;
};

} // namespace virial::detail::inline VIRIAL_ISA
