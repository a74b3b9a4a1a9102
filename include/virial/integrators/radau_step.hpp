#pragma once

// One step of collocation at the Gauss-Radau nodes. All stages are iterated at once, as lanes.

#include <virial/core/archive.hpp>
#include <virial/core/bodies.hpp>
#include <virial/core/body_columns.hpp>
#include <virial/core/column.hpp>
#include <virial/core/summation.hpp>
#include <virial/integrators/radau_rule.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/stages.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace virial::detail::radau::inline VIRIAL_ISA {

/// The state at the start of a step, in two doubles a number, and the accelerations within it.
template <int Dim>
class Step {
public:
    Stages<Dim> stages;

    template <Precision Real>
    void start(const Bodies<Dim, Real>& bodies, const VectorColumn<Dim, Real>& acceleration) {
        resize(bodies.size());
        for (std::size_t i = 0; i < count_; ++i)
            for (int k = 0; k < Dim; ++k) {
                stages.base[k][i] = bodies.positions()(i, k);
                velocity_[k][i] = bodies.velocities()(i, k);
                series_[i][k][0] = acceleration[k][i];
            }
        measure();
    }

    /// Sets the stages of a step of h, by the present series.
    void place_stages(double h, bool with_velocity) {
        Matrix scaled;
        Octet elapsed;
        for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
            const Doubles time = Doubles(h) * nodes.pack(first);
            elapsed.set(first, time);
            scaled[0].set(first, time * time * Doubles(0.5));
            VIRIAL_UNROLL
            for (std::size_t j = 1; j < stage_count; ++j)
                scaled[j].set(first, twice_[j].pack(first) * Doubles(h * h));
        });
        const auto* const series = series_.data();
        auto* const offset = stages.offset.data();
        const std::size_t count = count_;
        for (int k = 0; k < Dim; ++k) {
            const double* const v = velocity_[k].data();
            const double* const low = position_low_[k].data();
            for (std::size_t i = 0; i < count; ++i)
                for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
                    offset[i][k].set(first, simd::multiply_add(elapsed.pack(first), Doubles(v[i]),
                                                               scaled.times(series[i][k], first) +
                                                                   Doubles(low[i])));
                });
        }
        stages.velocity.resize(with_velocity ? count : 0);
        for (std::size_t i = 0; i < stages.velocity.size(); ++i)
            for (int k = 0; k < Dim; ++k)
                for_stage_packs([&](std::size_t first) {
                    stages.velocity[i][k].set(first,
                                              Doubles(velocity_[k][i]) +
                                                  Doubles(h) * once_.times(series[i][k], first));
                });
    }

    /// Takes the stages' accelerations into the series. Returns the largest change as a share of a
    /// body's acceleration, or -1 if one is not valid.
    double take_accelerations() {
        auto* const series = series_.data();
        const auto* const fresh = stages.acceleration.data();
        const double* const size = size_.data();
        const double floor = 1e-3 * strongest_ + 1e-200;
        std::array most{Doubles(0.0)};
        Doubles all(0.0);
        for (std::size_t i = 0, count = count_; i < count; ++i)
            for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
                Doubles change(0.0);
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) {
                    const Doubles terms = as_series(fresh[i][k].pack(first), fresh[i][k][0], first);
                    change += simd::magnitude(terms - series[i][k].pack(first));
                    series[i][k].set(first, terms);
                }
                all += change;
                most[0] = simd::larger(most[0], change * Doubles(1 / (size[i] + floor)));
            });
        if (!simd::all_within(all, max_magnitude<double>)) return -1;
        return (std::min)(simd::maxima_of(most)[0], max_magnitude<double>);
    }

    /// Finds the size of each body's acceleration and of its term in t^7.
    void measure() {
        std::array most{Doubles(0.0)};
        for (std::size_t i = 0; i < count_; i += Doubles::size) {
            Doubles size2(0.0);
            Doubles last2(0.0);
            for (int k = 0; k < Dim; ++k) {
                const Terms terms = terms_of(series_, i, k);
                size2 += square(terms[0]) + square(terms[stage_count - 1]);
                last2 += square(weigh(leading, terms));
            }
            simd::store(&size_[i], simd::root(size2));
            simd::store(&last_[i], simd::root(last2));
            most[0] = simd::larger(most[0], size2);
        }
        strongest_ = std::sqrt(simd::maxima_of(most)[0]);
    }

    /// The largest ratio of a term in t^7 to what is allowed, and the body that has it. Terms that
    /// rounding alone could cause are allowed. `noise` is that of forces from rounded positions.
    [[nodiscard]] std::pair<double, std::size_t> excess(double h, double tolerance,
                                                        double noise) const {
        constexpr double epsilon = std::numeric_limits<double>::epsilon();
        constexpr double gain = 2e4; // Of noise, by `leading`.
        const Doubles floor(gain * (epsilon + noise) * strongest_ + 1e-300);
        std::array most{Doubles(0.0)};
        Doubles where(0.0);
        for (std::size_t i = 0; i < count_; i += Doubles::size) {
            Doubles speed(0.0);
            Doubles distance(0.0);
            for (int k = 0; k < Dim; ++k) {
                speed += simd::magnitude(simd::load(&velocity_[k][i]));
                distance += simd::magnitude(simd::load(&stages.base[k][i]));
            }
            const Doubles size = simd::load(&size_[i]);
            // A jump in a force gives a term of hundreds of times its size, and is not noise.
            const Doubles allowed =
                Doubles(tolerance) * size + floor + speed * Doubles(100 * epsilon / std::abs(h)) +
                simd::smaller(distance * Doubles(0.05 * gain * noise / square(h)),
                              Doubles(10.0) * size);
            const Doubles ratio = simd::load(&last_[i]) / allowed;
            where = simd::select(ratio > most[0], Doubles(static_cast<double>(i)), where);
            most[0] = simd::larger(most[0], ratio);
        }
        const double largest = simd::maxima_of(most)[0];
        const unsigned lanes = simd::lane_bits<double>(most[0] >= Doubles(largest));
        const auto lane = static_cast<std::size_t>(std::countr_zero(lanes)) % Doubles::size;
        return {largest, static_cast<std::size_t>(simd::lane(where, lane)) + lane};
    }

    /// The first body whose series is not finite, with that value.
    [[nodiscard]] std::pair<std::size_t, double> broken() const {
        for (std::size_t i = 0; i < count_; ++i)
            for (int k = 0; k < Dim; ++k)
                for (const double term : series_[i][k])
                    if (!is_within(term, max_magnitude<double> / 100)) return {i, term};
        return {0, max_magnitude<double>};
    }

    /// Makes the series that of the step from `start` to `start + length`, in units of this step.
    void predict(double start, double length) { move_series(series_, start, length); }

    void flatten() {
        for (auto& vector : series_)
            for (Octet& series : vector.values) series = {{{is_valid(series[0]) ? series[0] : 0}}};
    }

    /// Moves the state to the end of a step of h.
    void commit(double h) {
        integrate(series_, h,
                  [&](std::size_t i, int k, const Sum& x, const Sum& v) VIRIAL_INLINE_LAMBDA {
                      simd::store(&stages.base[k][i], x.leading());
                      simd::store(&position_low_[k][i], x.remainder());
                      simd::store(&velocity_[k][i], v.leading());
                      simd::store(&velocity_low_[k][i], v.remainder());
                  });
    }

    /// Gives the state after this share of a step of h.
    template <Precision Real>
    void interpolate(double h, double share, VectorColumn<Dim, Real>& position,
                     VectorColumn<Dim, Real>& velocity) {
        const auto put = [&](Column<Real>& column, std::size_t first, const Doubles& values) {
            for (std::size_t i = first; i < (std::min)(count_, first + Doubles::size); ++i)
                column[i] = static_cast<Real>(simd::lane(values, i - first));
        };
        if (share == 0) {
            for (int k = 0; k < Dim; ++k)
                for (std::size_t i = 0; i < count_; i += Doubles::size) {
                    put(position[k], i, simd::load(&stages.base[k][i]));
                    put(velocity[k], i, simd::load(&velocity_[k][i]));
                }
            return;
        }
        move_series(stages.offset, 0, share);
        integrate(stages.offset, share * h, [&](std::size_t i, int k, const Sum& x, const Sum& v) {
            put(position[k], i, x.leading());
            put(velocity[k], i, v.leading());
        });
    }

    void archive(Archive& archive, std::size_t count) {
        if (archive.is_loading()) resize(count);
        archive_vectors(archive, "start position", stages.base, count);
        archive_vectors(archive, "start position low", position_low_, count);
        archive_vectors(archive, "start velocity", velocity_, count);
        archive_vectors(archive, "start velocity low", velocity_low_, count);
        archive.fixed("acceleration size", size_);
        archive("strongest", strongest_);
        std::vector<double> terms(count * stage_count);
        for (int k = 0; k < Dim; ++k) {
            for (std::size_t i = 0; i < count; ++i)
                std::ranges::copy(series_[i][k], &terms[i * stage_count]);
            archive.fixed(join("series ", axis_name[k]), terms);
            for (std::size_t i = 0; archive.is_loading() && i < count; ++i)
                std::copy_n(&terms[i * stage_count], stage_count, series_[i][k].begin());
        }
    }

private:
    using Vectors = typename Stages<Dim>::Vectors;
    using Terms = std::array<Doubles, stage_count>;
    using Sum = Neumaier::Sum<Doubles>;

    void resize(std::size_t count) {
        count_ = count;
        for (auto* vectors : {&stages.base, &position_low_, &velocity_, &velocity_low_}) {
            vectors->resize(0);
            vectors->resize(count);
        }
        size_.resize(count);
        last_.resize(count);
        for (Vectors* vectors : {&series_, &stages.offset, &stages.acceleration})
            vectors->assign(round_up(count, Doubles::size), {});
    }

    /// The series of a pack of bodies, a body a lane.
    VIRIAL_INLINE static Terms terms_of(const Vectors& all, std::size_t first, int k) {
        Terms terms;
        simd::gather<stage_count>(terms.data(), [&](std::size_t lane) VIRIAL_INLINE_LAMBDA {
            return all[first + lane][k].data();
        });
        return terms;
    }

    /// Without the first term.
    VIRIAL_INLINE static Doubles weigh(const Octet& weights, const Terms& terms) {
        Doubles sum = Doubles(weights[1]) * terms[1];
        VIRIAL_UNROLL
        for (std::size_t j = 2; j < stage_count; ++j)
            sum = simd::multiply_add(Doubles(weights[j]), terms[j], sum);
        return sum;
    }

    VIRIAL_NOINLINE void move_series(Vectors& to, double start, double length) const {
        const Matrix basis = values_at(start, length);
        for (std::size_t i = 0, count = count_; i < count; ++i)
            for (int k = 0; k < Dim; ++k) {
                Octet values;
                for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
                    values.set(first, basis.times(series_[i][k], first));
                });
                for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
                    to[i][k].set(first, as_series(values.pack(first), values[0], first));
                });
            }
    }

    /// Calls `take(first body, axis, position, velocity)` for the end of a step of h.
    VIRIAL_INLINE void integrate(const Vectors& all, double h, const auto& take) const {
        const Doubles step(h);
        const auto add = [](const Doubles& high, const Doubles& low, const Doubles& bulk,
                            const Doubles& rest) VIRIAL_INLINE_LAMBDA {
            Sum sum{high, low};
            sum.add(bulk);
            sum.add(rest);
            Sum tidy{sum.leading(), Doubles(0.0)};
            tidy.add(sum.remainder());
            return tidy;
        };
        for (std::size_t i = 0; i < count_; i += Doubles::size)
            for (int k = 0; k < Dim; ++k) {
                const Terms a = terms_of(all, i, k);
                const Doubles v = simd::load(&velocity_[k][i]);
                const Doubles v_low = simd::load(&velocity_low_[k][i]);
                take(i, k,
                     add(simd::load(&stages.base[k][i]),
                         simd::load(&position_low_[k][i]) +
                             step * (v_low + step * weigh(twice.low, a)),
                         step * v, step * (step * (a[0] * Doubles(0.5) + weigh(twice.high, a)))),
                     add(v, v_low + step * weigh(once.low, a), step * a[0],
                         step * weigh(once.high, a)));
            }
    }

    std::size_t count_ = 0;
    VectorColumn<Dim, double> position_low_;
    VectorColumn<Dim, double> velocity_;
    VectorColumn<Dim, double> velocity_low_;
    Vectors series_;
    Column<double> size_;
    Column<double> last_;
    double strongest_ = 0;
    Matrix once_ = integrals(1);
    Matrix twice_ = integrals(2);
};

} // namespace virial::detail::radau::inline VIRIAL_ISA
