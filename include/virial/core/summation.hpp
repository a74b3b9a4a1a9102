#pragma once

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>

#include <concepts>

namespace virial {

/// A way to add many numbers. `Sum<T>` starts at zero, and `T` is `double` or a pack of them.
/// The total is `leading() + remainder()`; sums are merged by adding the two parts in turn.
template <class S>
concept SummationPolicy = requires(typename S::template Sum<double> sum, double term) {
    sum.add(term);
    { sum.leading() } -> std::convertible_to<double>;
    { sum.remainder() } -> std::convertible_to<double>;
};

/// Compensated summation: the error does not grow with the number of terms.
struct Neumaier {
    template <std::copyable T>
    class Sum {
    public:
        Sum() = default;
        VIRIAL_INLINE Sum(const T& sum, const T& lost) : sum_(sum), lost_(lost) {}

        /// Knuth's two-sum finds what Neumaier's comparison finds, without a branch.
        VIRIAL_INLINE void add(const T& term) {
            const T sum = opaque(sum_ + opaque(term));
            const T taken = opaque(sum - sum_);
            lost_ += opaque(opaque(sum_ - opaque(sum - taken)) + opaque(term - taken));
            sum_ = sum;
        }
        [[nodiscard]] T leading() const { return sum_; }
        [[nodiscard]] T remainder() const { return lost_; }

    private:
        T sum_ = T(0.0);
        T lost_ = T(0.0);
    };
};

/// Plain addition, to show what compensation gains.
struct Naive {
    template <std::copyable T>
    class Sum {
    public:
        VIRIAL_INLINE void add(const T& term) { sum_ += term; }
        [[nodiscard]] T leading() const { return sum_; }
        [[nodiscard]] T remainder() const { return T(0.0); }

    private:
        T sum_ = T(0.0);
    };
};

} // namespace virial
