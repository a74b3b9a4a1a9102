#pragma once

// The component virial::tbb.

#include <virial/parallel/executor.hpp>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cstddef>

namespace virial {

/// An executor on oneTBB's threads.
struct OneTbb {
    tbb::task_arena* arena =
        nullptr; ///< By default, that of the caller. It must outlive its use here.

    void operator()(std::size_t count, Task task) const {
        // Isolated, so that a waiting thread takes up no other task that uses the same simulation.
        const auto loop = [&] {
            tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, task); });
        };
        if (arena != nullptr) arena->execute(loop);
        else loop();
    }
};

} // namespace virial
