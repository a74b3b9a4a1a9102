#pragma once

// The exact potential energy shares only the softening policy with the solvers, so that its
// conservation is evidence about them.

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/summation.hpp>
#include <virial/diagnostics/total.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/softening.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace virial {
namespace detail::inline VIRIAL_ISA {

/// The bodies with mass, in double, and the sum of m_i m_j / r over their pairs.
template <SummationPolicy Summation, int Dim, SofteningPolicy Softening>
class PairEnergies {
public:
    template <Precision Real>
    PairEnergies(const Bodies<Dim, Real>& bodies, const Softening& softening)
        : softening_(softening) {
        const auto sizes = size_of<Softening>(bodies.radii(), bodies.softenings());
        const auto positions = bodies.positions();
        for (std::size_t i = 0; i < bodies.size(); ++i)
            if (bodies.masses()[i] > 0) index.push_back(i);
        position_.resize(index.size());
        mass_.resize(index.size());
        size_.resize(index.size());
        for (std::size_t i = 0; i < index.size(); ++i) {
            for (int k = 0; k < Dim; ++k) position_[k][i] = positions(index[i], k);
            mass_[i] = bodies.masses()[index[i]];
            if (!sizes.empty()) size_[i] = sizes[index[i]];
        }
    }

    /// The pairs of the rows from `begin` to `end` with the columns before both them and `limit`.
    [[nodiscard]] VIRIAL_NOINLINE Total<Summation> rows(std::size_t begin, std::size_t end,
                                                        std::size_t limit) const {
        constexpr std::size_t tile = 512;
        PackSum<Summation> sum;
        for (std::size_t first = 0; first < (std::min)(end, limit); first += tile)
            for (std::size_t i = begin; i < end; ++i)
                add_row(sum, i, first, (std::min)({i, limit, first + tile}));
        Total<Summation> total;
        total.add(sum);
        return total;
    }

    std::vector<std::size_t> index; ///< Of each row, among all the bodies.

private:
    using Pack = simd::Pack<double>;

    VIRIAL_INLINE void add_row(PackSum<Summation>& sum, std::size_t i, std::size_t begin,
                               std::size_t end) const {
        const auto r2 = [&](std::size_t j) VIRIAL_INLINE_LAMBDA {
            Pack total(0.0);
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                const Pack d = simd::load(&position_[k][j]) - Pack(position_[k][i]);
                total = simd::multiply_add(d, d, total);
            }
            return total;
        };
        const auto energy = [&](std::size_t j, const Pack& distance2) VIRIAL_INLINE_LAMBDA {
            const Pack length = softening_.pair_length(Pack(size_[i]), simd::load(&size_[j]));
            return softening_.kernel(distance2, length, simd::ExactRoot{}).potential *
                   (Pack(mass_[i]) * simd::load(&mass_[j]));
        };
        std::size_t j = begin;
        for (; j + Pack::size <= end; j += Pack::size) sum.add(energy(j, r2(j)));
        if (j >= end) return;
        const auto counts = simd::lane_numbers<double>() < Pack(static_cast<double>(end - j));
        sum.add(simd::select(counts, energy(j, simd::select(counts, r2(j), Pack(1.0))), Pack(0.0)));
    }

    Softening softening_;
    VectorColumn<Dim, double> position_;
    Column<double> mass_;
    Column<double> size_;
};

} // namespace detail::inline VIRIAL_ISA

inline namespace VIRIAL_ISA {

/// The softened gravitational energy, summed over every pair. Its time grows as N^2.
template <SummationPolicy Summation = Neumaier, int Dim, Precision Real,
          SofteningPolicy Softening = Plummer>
double potential_energy(const Bodies<Dim, Real>& bodies, double G = 1,
                        const Softening& softening = {}, const Executor& executor = {}) {
    require_valid(G, Sign::non_negative, "G");
    detail::validate(softening);
    const detail::PairEnergies<Summation, Dim, Softening> pairs{bodies, softening};
    const std::size_t count = pairs.index.size();
    constexpr std::size_t block = 128;
    std::vector<detail::Total<Summation>> parts(divide_up(count, block));
    executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
        parts[begin / block] = pairs.rows(begin, end, count);
    });

    detail::Total<Summation> total;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        total.add(parts[part]);
        if (is_finite(parts[part].value())) continue;
        for (std::size_t i = part * block; i < (std::min)(count, (part + 1) * block); ++i) {
            const auto is_finite_below = [&](std::size_t limit) {
                return is_finite(pairs.rows(i, i + 1, limit).value());
            };
            if (is_finite_below(i)) continue;
            std::size_t j = 0;
            for (std::size_t step = std::bit_ceil(i); step > 0; step /= 2)
                if (is_finite_below(j + step)) j += step;
            fail(bodies.label(pairs.index[j]), " and ", bodies.label(pairs.index[i]),
                 " are at the same point with no softening, so their energy is infinite");
        }
    }
    const double energy = 0 - G * total.value();
    if (!is_finite(energy)) fail("the potential energy overflows");
    return energy;
}

/// Half the sum of mass times potential, from a solver's potentials: as accurate as that solver.
template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
double estimated_potential_energy(const Bodies<Dim, Real>& bodies,
                                  std::type_identity_t<View<const Real>> potential) {
    if (potential.size() != bodies.size())
        fail("there are ", potential.size(), " potentials for ", bodies.size(), " bodies");
    typename Summation::template Sum<double> sum;
    for (std::size_t i = 0; i < bodies.size(); ++i)
        sum.add(double{bodies.masses()[i]} * double{potential[i]});
    return (sum.leading() + sum.remainder()) / 2;
}

} // namespace VIRIAL_ISA
} // namespace virial
