#pragma once

#include <virial/core/summation.hpp>
#include <virial/simd/pack.hpp>
#include <virial/simd/transpose.hpp>

#include <array>
#include <cstddef>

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

    /// The value of each of some sums. They are added side by side, one a lane.
    template <std::size_t Count>
    VIRIAL_INLINE static auto of_each(const std::array<PackSum<Summation>, Count>& parts) {
        using simd::Doubles;
        std::array<double, Count> values;
        VIRIAL_UNROLL
        for (std::size_t first = 0; first < Count; first += Doubles::size) {
            PackSum<Summation> sum;
            std::array<Doubles, Doubles::size> rows;
            VIRIAL_UNROLL
            for (std::size_t i = 0; i < rows.size(); ++i)
                rows[i] = parts[(first + i) % Count].leading();
            simd::transpose(rows);
            VIRIAL_UNROLL
            for (const Doubles& row : rows) sum.add(row);
            // The remainders are too small to need compensation themselves.
            sum.add(simd::sum_each<Doubles>(Doubles::size, [&](std::size_t i) {
                return parts[(first + i) % Count].remainder();
            }));
            const auto totals = simd::lanes(opaque(sum.leading()) + opaque(sum.remainder()));
            for (std::size_t i = first; i < first + Doubles::size && i < Count; ++i)
                values[i] = totals[i - first];
        }
        return values;
    }

private:
    typename Summation::template Sum<double> sum_;
};

} // namespace virial::detail::inline VIRIAL_ISA
