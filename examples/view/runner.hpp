#pragma once

#include "scene.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace view {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Advances a scene on a thread of its own, one picture ahead of the drawing.
class Runner {
public:
    /// It runs on that thread, and returns a notice for the user.
    using Command = std::function<std::string(Runner&)>;

    explicit Runner(const cli::Options& options) { open(options); }
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner() { stop(); }

    /// These are for commands, or for a runner that has not started.
    [[nodiscard]] Scene& scene() { return *scene_; }
    void open(const cli::Options& options) {
        std::error_code unreadable;
        scene_ = std::filesystem::is_directory(options.input, unreadable)
                     ? start_playback(options)
                     : start_simulation(options);
        title_ = options.input;
        step_seconds_ = 1;
    }
    void make_frame(double seconds, const Look& look, Picture& picture) {
        Status& status = picture.status = {};
        zones::totals = &status.seconds;
        const auto start = Clock::now();
        const int steps = scene_->advance(seconds);
        const double stepping = seconds_since(start);
        if (steps > 0) step_seconds_ = stepping / steps;
        zones::totals = nullptr;
        scene_->paint(look, picture);
        status.painting_seconds = seconds_since(start) - stepping;
        status.title = title_;
        status.clock = scene_->clock();
    }

    void start() {
        thread_ = std::thread{[this] { run(); }};
    }
    void stop() {
        locked([&] { stopping_ = true; });
        if (thread_.joinable()) thread_.join();
    }

    void post(Command command) {
        locked([&] { commands_.push_back(std::move(command)); });
    }

    /// Swaps in the next picture, if it is ready, and appends the notices since the last.
    bool exchange(const Look& look, Picture& picture, std::vector<std::string>& notices) {
        bool fresh = false;
        locked([&] {
            look_ = look;
            fresh = std::exchange(is_ready_, false);
            if (fresh) std::swap(picture, ready_);
            notices.insert(notices.end(), notices_.begin(), notices_.end());
            notices_.clear();
        });
        return fresh;
    }

private:
    /// The time that a frame's steps may take. Beyond it, the simulation slows down.
    static constexpr double patience = 0.03;

    void locked(const auto& change) {
        const std::scoped_lock lock{mutex_};
        change();
        changed_.notify_one();
    }

    /// A failure becomes a notice.
    bool attempt(const Command& command) {
        std::string notice;
        bool done = false;
        try {
            notice = command(*this);
            done = true;
        } catch (const std::exception& error) {
            zones::totals = nullptr;
            notice = error.what();
        }
        if (!notice.empty()) locked([&] { notices_.push_back(notice); });
        return done;
    }

    void run() {
        for (auto last = Clock::now();;) {
            std::unique_lock lock{mutex_};
            changed_.wait(lock, [&] { return stopping_ || !is_ready_; });
            if (stopping_) return;
            const std::vector<Command> commands = std::exchange(commands_, {});
            const Look look = look_;
            lock.unlock();

            for (const Command& command : commands) attempt(command);
            auto pace = scene_->clock().settings();
            pace.step_budget = static_cast<int>(std::clamp(patience / step_seconds_, 1.0, 1024.0));
            scene_->clock().set_settings(pace);
            const double seconds = seconds_since(last);
            last = Clock::now();
            // The drawing thread does not touch `ready_` until it is marked so.
            const bool made = attempt([&](Runner& /*self*/) {
                make_frame(seconds, look, ready_);
                return std::string{};
            });
            if (made) locked([&] { is_ready_ = true; });
            else if (scene_->clock().is_paused())
                std::this_thread::sleep_for(std::chrono::seconds{1});
            else scene_->clock().set_paused(true);
        }
    }

    std::unique_ptr<Scene> scene_;
    std::string title_;
    double step_seconds_ = 1;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Command> commands_;
    std::vector<std::string> notices_;
    Look look_;
    Picture ready_;
    bool is_ready_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace view
