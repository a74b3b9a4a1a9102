#pragma once

#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>
#include <virial/core/view.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

namespace virial {
namespace detail {

/// A cache line, and the widest SIMD register.
inline constexpr std::size_t alignment = 64;

template <class T>
struct AlignedAllocator {
    using value_type = T;

    AlignedAllocator() = default;
    template <class U>
    AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

#if defined(VIRIAL_SANITIZED) // Spare bytes would hide an overrun.
    T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{alignment}));
    }
    void deallocate(T* memory, std::size_t /*count*/) {
        ::operator delete(memory, std::align_val_t{alignment});
    }
#else
    /// Aligned `new` takes several times as long. The byte before the values says how many were
    /// skipped.
    T* allocate(std::size_t count) {
        auto* const start =
            static_cast<unsigned char*>(::operator new(count * sizeof(T) + alignment));
        const std::size_t skipped = alignment - reinterpret_cast<std::uintptr_t>(start) % alignment;
        start[skipped - 1] = static_cast<unsigned char>(skipped);
        return reinterpret_cast<T*>(start + skipped);
    }
    void deallocate(T* memory, std::size_t /*count*/) {
        auto* const values = reinterpret_cast<unsigned char*>(memory);
        ::operator delete(values - values[-1]);
    }
#endif
    bool operator==(const AlignedAllocator&) const = default;
};

} // namespace detail

/// One number a body, aligned and followed by zeros, so that it can be read in whole packs.
template <Precision Real>
class Column {
public:
    /// The storage is a multiple of this many numbers, whatever the instruction set.
    static constexpr std::size_t padding = 16;

    Column() = default;
    Column(const Column&) = default;
    Column(Column&& other) noexcept
        : values_(std::move(other.values_)), size_(std::exchange(other.size_, 0)) {}
    Column& operator=(const Column&) = default;
    Column& operator=(Column&& other) noexcept {
        values_.swap(other.values_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Column() = default;

    void reserve(std::size_t size) { values_.reserve(round_up(size, padding)); }

    /// Keeps the first values. New ones are zero.
    void resize(std::size_t size) {
        if (size >= size_ && size <= values_.size()) size_ = size;
        else if (size + 1 == size_ && size + padding > values_.size()) values_[--size_] = 0;
        else change_size(size);
    }

    Real& operator[](std::size_t index) { return values_[index]; }
    const Real& operator[](std::size_t index) const { return values_[index]; }
    [[nodiscard]] Real* data() { return values_.data(); }
    [[nodiscard]] const Real* data() const { return values_.data(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] View<Real> view() { return {data(), size_}; }
    [[nodiscard]] View<const Real> view() const { return {data(), size_}; }

    bool operator==(const Column&) const = default;

private:
    VIRIAL_NOINLINE void change_size(std::size_t size) {
        if (size < size_) std::fill(data() + size, data() + size_, Real{0});
        values_.resize(round_up(size, padding));
        size_ = size;
    }

    std::vector<Real, detail::AlignedAllocator<Real>> values_;
    std::size_t size_ = 0;
};

/// One vector a body: a `Column` for each axis.
template <int Dim, Precision Real>
    requires Dimension<Dim>
class VectorColumn {
public:
    void reserve(std::size_t size) {
        for (auto& column : axes_.values) column.reserve(size);
    }
    void resize(std::size_t size) {
        for (auto& column : axes_.values) column.resize(size);
    }

    Column<Real>& operator[](int axis) { return axes_[axis]; }
    const Column<Real>& operator[](int axis) const { return axes_[axis]; }
    [[nodiscard]] std::size_t size() const { return axes_[0].size(); }
    [[nodiscard]] VIRIAL_INLINE VectorView<Dim, Real> view() { return view_of<Real>(*this); }
    [[nodiscard]] VIRIAL_INLINE VectorView<Dim, const Real> view() const {
        return view_of<const Real>(*this);
    }

    bool operator==(const VectorColumn& other) const { return axes_.values == other.axes_.values; }

private:
    template <Element T>
    VIRIAL_INLINE static VectorView<Dim, T> view_of(auto& self) {
        const std::size_t size = self.size();
        PerAxis<Dim, View<T>> axes;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) axes[k] = {self[k].data(), size};
        return VectorView<Dim, T>{axes};
    }

    PerAxis<Dim, Column<Real>> axes_;
};

namespace detail {

/// The first number of each axis of a `VectorColumn`, for loops whose stores could alias it.
template <class Vectors>
    requires requires(Vectors& vectors) { vectors[0].data(); }
VIRIAL_INLINE auto pointers(Vectors& vectors) {
    constexpr int dim = decltype(vectors.view()[0])::RowsAtCompileTime;
    PerAxis<dim, decltype(vectors[0].data())> data{};
    VIRIAL_UNROLL
    for (int k = 0; k < dim; ++k) data[k] = vectors[k].data();
    return data;
}

} // namespace detail
} // namespace virial
