#pragma once

#include <virial/core/column.hpp>
#include <virial/cuda/device.hpp>
#include <virial/cuda/mirror.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// One vector a body, axis after axis: on the device, what a `VectorColumn` is to an integrator.
template <int Dim, Precision Real>
class Vectors {
public:
    Vectors() = default;
    Vectors(const Vectors& other) { *this = other; }
    Vectors(Vectors&&) noexcept = default;
    Vectors& operator=(Vectors&&) noexcept = default;
    ~Vectors() = default;

    Vectors& operator=(const Vectors& other) {
        if (this == &other) return *this;
        resize(other.count_, other.stream_);
        if (count_ > 0) copy_bytes(data(), other.data(), numbers() * sizeof(Real), stream_);
        return *this;
    }

    /// The values are then undefined.
    void resize(std::size_t count, Stream stream) {
        count_ = 0;
        values_.room(Dim * count);
        count_ = count;
        stream_ = stream;
    }

    void upload(const VectorColumn<Dim, Real>& from, Stream stream) {
        resize(from.size(), stream);
        for (int k = 0; k < Dim; ++k)
            transfer(view().axis(k).data(), from[k].data(), count_, stream);
    }

    void download(VectorColumn<Dim, Real>& to) const {
        for (int k = 0; k < Dim; ++k)
            transfer<Real>(to[k].data(), view().axis(k).data(), count_, stream_);
    }

    [[nodiscard]] Real* data() const { return values_.data(); }
    [[nodiscard]] std::size_t numbers() const { return Dim * count_; }
    [[nodiscard]] VectorView<Dim, Real> view() const { return axes_from<Dim>(data(), count_); }
    [[nodiscard]] Stream stream() const { return stream_; }

private:
    Buffer<Real> values_;
    std::size_t count_ = 0;
    Stream stream_{};
};

/// to = from + factor (by + lead ahead), where `ahead` may be null.
template <int Dim, Precision Real>
void add_scaled(Vectors<Dim, Real>& to, const Vectors<Dim, Real>& from, double factor,
                const Vectors<Dim, Real>& by, double lead = 0,
                const Vectors<Dim, Real>* ahead = nullptr) {
    const std::size_t count = to.numbers() / Dim;
    Real* const out = to.data();
    const Real* const x = from.data();
    const Real* const y = by.data();
    const Real* const z = ahead != nullptr ? ahead->data() : nullptr;
    Device device;
    device.stream = to.stream();
    device.for_each(count, [=] VIRIAL_ITEM(Index body) {
        for (std::size_t i = body; i < Dim * count; i += count)
            out[i] = x[i] + static_cast<Real>(factor) *
                                (z != nullptr ? y[i] + static_cast<Real>(lead) * z[i] : y[i]);
    });
}

template <int Dim, Precision Real>
bool are_valid(Device& device, const Vectors<Dim, Real>& vectors) {
    const VectorView<Dim, Real> view = vectors.view();
    return device.all_of(view.size(), [=] VIRIAL_ITEM(Index i) {
        bool valid = true;
        for (int k = 0; k < Dim; ++k) valid &= is_valid<Real>(view(i, k));
        return valid;
    });
}

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
