#pragma once

// Times the library's profiling zones. Include it before any header of the library.

#include <array>
#include <chrono>
#include <cstddef>
#include <string_view>
#include <utility>

namespace zones {

inline constexpr std::array<std::string_view, 4> names{"tree build", "forces", "integration",
                                                       "trails"};

/// The seconds spent in each zone, without those in the zones inside it.
using Seconds = std::array<double, names.size()>;

/// Where this thread's zones add their time. While it is null, they read no clock.
inline thread_local Seconds* totals = nullptr;

class Zone {
public:
    explicit Zone(std::size_t index) : index_(index) {
        if (totals == nullptr) return;
        outer_ = std::exchange(innermost_, this);
        start_ = Clock::now();
    }
    Zone(const Zone&) = delete;
    Zone& operator=(const Zone&) = delete;
    ~Zone() {
        if (innermost_ != this) return;
        const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
        (*totals)[index_] += seconds;
        if (outer_ != nullptr) (*totals)[outer_->index_] -= seconds;
        innermost_ = outer_;
    }

    static consteval std::size_t index_of(std::string_view name) {
        std::size_t index = 0;
        while (names.at(index) != name) ++index;
        return index;
    }

private:
    using Clock = std::chrono::steady_clock;

    static inline thread_local Zone* innermost_ = nullptr;
    std::size_t index_;
    Zone* outer_ = nullptr;
    Clock::time_point start_;
};

} // namespace zones

#define VIRIAL_ZONE(name) const ::zones::Zone virial_zone(::zones::Zone::index_of(name))
