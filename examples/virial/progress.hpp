#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <string>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

namespace cli {

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A bar with the time left, on standard error if that is a terminal. It erases itself at the end.
class Progress {
public:
    ~Progress() {
        if (drawn_at_ > 0) std::fputs("\r\033[K", stderr);
    }

    void show(double share, double time) {
        constexpr double redraw_interval = 0.1;
        constexpr std::size_t width = 30;
        const double now = watch_.seconds();
        if (!on_terminal_ || share <= 0 || now < drawn_at_ + redraw_interval) return;
        drawn_at_ = now;
        std::string bar(std::min(width, static_cast<std::size_t>(share * width)), '#');
        bar.resize(width, '.');
        const double left = std::ceil(now * (1 - share) / share);
        std::fprintf(stderr, "\r[%s] %3.0f%%  t = %.4g  %.0f:%02.0f:%02.0f left\033[K", bar.c_str(),
                     100 * share, time, std::floor(left / 3600),
                     std::fmod(std::floor(left / 60), 60), std::fmod(left, 60));
    }

private:
    bool on_terminal_ = isatty(2) != 0;
    Stopwatch watch_;
    double drawn_at_ = 0;
};

} // namespace cli
