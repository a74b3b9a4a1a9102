#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace virial {

/// `float` or `double`, const or not.
template <class T>
concept Element = Precision<std::remove_const_t<T>>;

/// One number a body in someone else's memory: a pointer, a count and a stride in bytes.
template <Element T>
class View {
public:
    View() = default;
    View(T* first, std::size_t size, std::ptrdiff_t stride = sizeof(T))
        : first_(first), size_(size), stride_(stride) {}
    template <Element Mutable>
        requires std::same_as<const Mutable, T>
    View(const View<Mutable>& other) : View(other.data(), other.size(), other.stride()) {}

    VIRIAL_PORTABLE T& operator[](std::size_t index) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first_) +
                                     static_cast<std::ptrdiff_t>(index) * stride_);
    }

    [[nodiscard]] T* data() const { return first_; }
    [[nodiscard]] constexpr std::size_t size() const { return size_; }
    [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
    [[nodiscard]] std::ptrdiff_t stride() const { return stride_; }

private:
    T* first_ = nullptr;
    std::size_t size_ = 0;
    std::ptrdiff_t stride_ = sizeof(T);
};

/// One vector a body: a `View` for each axis.
template <int Dim, Element T>
    requires Dimension<Dim>
class VectorView {
public:
    using Value = Vector<Dim, std::remove_const_t<T>>;

    VectorView() = default;
    VIRIAL_INLINE explicit VectorView(const PerAxis<Dim, View<T>>& axes) : axes_(axes) {
        VIRIAL_UNROLL
        for (int k = 1; k < Dim; ++k)
            if (axes[k].size() != size())
                fail("a view has ", size(), " x components but ", axes[k].size(), " ", axis_name[k],
                     " components");
    }
    template <Element Mutable>
        requires std::same_as<const Mutable, T>
    VectorView(const VectorView<Dim, Mutable>& other) {
        for (int k = 0; k < Dim; ++k) axes_[k] = other.axis(k);
    }

    VIRIAL_PORTABLE T& operator()(std::size_t index, int axis) const { return axes_[axis][index]; }

    /// A copy of one body's vector. It is const so that assigning to it does not compile.
    VIRIAL_INLINE const Value operator[](std::size_t index) const {
        Value value;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) value[k] = axes_[k][index];
        return value;
    }

    void add(std::size_t index, const Value& value) const
        requires(!std::is_const_v<T>)
    {
        for (int k = 0; k < Dim; ++k) axes_[k][index] += value[k];
    }

    [[nodiscard]] const View<T>& axis(int axis) const { return axes_[axis]; }
    [[nodiscard]] constexpr std::size_t size() const { return axes_[0].size(); }
    [[nodiscard]] constexpr bool empty() const { return size() == 0; }

private:
    PerAxis<Dim, View<T>> axes_{};
};

} // namespace virial
