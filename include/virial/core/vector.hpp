#pragma once

#if defined(__NVCC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20012 // Eigen 3.4 marks defaulted functions for the device.
#endif
#include <Eigen/Core>
#if defined(__NVCC__)
#pragma nv_diagnostic pop
#endif

#include <array>
#include <cstddef>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "virial needs Eigen 3.4 or later");

namespace virial {

/// A vector of the interface.
template <int Dim, class Real = double>
using Vector = Eigen::Matrix<Real, Dim, 1>;

/// One `T` an axis, indexed like a `Vector`. Kernels use it for numbers, packs and pointers.
template <int Dim, class T>
struct PerAxis {
    std::array<T, static_cast<std::size_t>(Dim)> values;

    constexpr T& operator[](int axis) { return values[static_cast<std::size_t>(axis)]; }
    constexpr const T& operator[](int axis) const { return values[static_cast<std::size_t>(axis)]; }
};

inline constexpr PerAxis<3, const char*> axis_name{{"x", "y", "z"}};

} // namespace virial
