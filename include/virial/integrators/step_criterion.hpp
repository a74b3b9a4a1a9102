#pragma once

#include <virial/core/bodies.hpp>
#include <virial/physics/softening.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// The square of a share of the time in which this acceleration moves a body by about its softening
/// length.
template <simd::Number T>
VIRIAL_INLINE T squared_step(double accuracy, const T& length, const T& acceleration) {
    return T(square(accuracy)) * length / (acceleration + T(1e-200));
}

template <SofteningPolicy Softening, int Dim, Precision Real>
double pair_length(const Softening& softening, const Bodies<Dim, Real>& bodies, std::size_t i,
                   std::size_t j) {
    const auto size = size_of<Softening>(bodies.radii(), bodies.softenings());
    return size.empty() ? softening.pair_length(0.0, 0.0)
                        : softening.pair_length(double{size[i]}, double{size[j]});
}

} // namespace virial::detail::inline VIRIAL_ISA
