#pragma once

#include <virial/parallel/executor.hpp>

#include <cstddef>
#include <thread>
#include <vector>

namespace test {

struct Backward {
    void operator()(std::size_t count, virial::Task task) const {
        while (count-- > 0) task(count);
    }
};

struct Threads {
    std::size_t threads;

    void operator()(std::size_t count, virial::Task task) const {
        std::vector<std::thread> pool;
        pool.reserve(threads);
        for (std::size_t t = 0; t < threads; ++t)
            pool.emplace_back([=, this] {
                for (std::size_t i = t; i < count; i += threads) task(i);
            });
        for (std::thread& thread : pool) thread.join();
    }
};

/// Executors that must all give the bits of `Serial`.
inline std::vector<virial::Executor> other_executors() {
    std::vector<virial::Executor> executors{Backward{}, Threads{3}};
#if defined(_OPENMP)
    for (const int threads : {1, 2, 7}) executors.emplace_back(virial::OpenMp{threads});
#endif
    return executors;
}

} // namespace test
