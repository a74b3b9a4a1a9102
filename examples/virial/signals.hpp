#pragma once

#include <atomic>
#include <csignal>

namespace cli {

/// Notes SIGINT and SIGTERM instead of ending the program. A second SIGINT does end it.
class Signals {
public:
    Signals() {
        std::signal(SIGINT, take);
        std::signal(SIGTERM, take);
#if defined(SIGXFSZ)
        std::signal(SIGXFSZ, SIG_IGN); // The write then fails, and its partial file is removed.
#endif
    }

    /// The signal that came, or 0.
    [[nodiscard]] int pending() const { return pending_; }

private:
    static void take(int signal) {
        pending_ = signal;
        if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
    }

    static inline std::atomic<int> pending_{0};
};

} // namespace cli
