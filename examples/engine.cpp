// An engine with glm structs and threads of its own lends both to the library.
#include <virial/virial.hpp>

#include <glm/glm.hpp>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <functional>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

/// Stands for the engine's own.
class JobSystem {
public:
    explicit JobSystem(unsigned threads) {
        while (workers_.size() < threads)
            workers_.emplace_back([this] {
                while (const auto job = next()) job();
            });
    }

    ~JobSystem() {
        for (std::size_t i = 0; i < workers_.size(); ++i) submit({});
        for (std::thread& worker : workers_) worker.join();
    }

    /// An empty job ends a worker.
    void submit(std::function<void()> job) {
        const std::scoped_lock lock{mutex_};
        queue_.push_back(std::move(job));
        ready_.notify_one();
    }

private:
    std::function<void()> next() {
        std::unique_lock lock{mutex_};
        ready_.wait(lock, [&] { return !queue_.empty(); });
        auto job = std::move(queue_.front());
        queue_.pop_front();
        return job;
    }

    std::mutex mutex_;
    std::condition_variable ready_;
    std::deque<std::function<void()>> queue_;
    std::vector<std::thread> workers_;
};

/// The whole adapter: an `ExecutorPolicy`.
struct OnJobs {
    JobSystem* jobs;

    void operator()(std::size_t count, virial::Task task) const {
        std::latch done{static_cast<std::ptrdiff_t>(count)};
        for (std::size_t i = 0; i < count; ++i)
            jobs->submit([&, i] {
                task(i);
                done.count_down();
            });
        done.wait();
    }
};

struct Rock {
    glm::vec3 position, velocity, acceleration;
    float mass;
};

int main() {
    std::vector<Rock> rocks{{{}, {}, {}, 1}};
    for (int i = 0; i < 5000; ++i) {
        const float angle = 2.39996F * static_cast<float>(i);
        const float r = 1 + static_cast<float>(i) / 10'000;
        const glm::vec3 outward{std::cos(angle), std::sin(angle), 0};
        rocks.push_back(
            {r * outward, glm::cross(glm::vec3{0, 0, 1}, outward) / std::sqrt(r), {}, 1e-8F});
    }

    using virial::view;
    JobSystem jobs{std::max(1U, std::thread::hardware_concurrency())};
    virial::Gravity<3, virial::BarnesHut, virial::Plummer, float> gravity{
        {.softening = {.length = 0.01}, .executor = OnJobs{&jobs}}};
    for (int frame = 0; frame < 377; ++frame) {
        constexpr float dt = 1.0F / 60;
        gravity.accelerations(view(rocks, &Rock::position), view(rocks, &Rock::mass),
                              view(rocks, &Rock::acceleration));
        for (Rock& rock : rocks) {
            rock.velocity += dt * rock.acceleration;
            rock.position += dt * rock.velocity;
        }
    }
    std::printf("after one orbit, the rock from (1, 0) is at (%.2f, %.2f)\n", rocks[1].position.x,
                rocks[1].position.y);
}
