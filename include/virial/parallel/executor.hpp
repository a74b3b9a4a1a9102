#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace virial {

/// A reference to the work of a parallel loop. It is cheap to copy and does not throw.
class Task {
public:
    template <std::invocable<std::size_t> Work>
        requires(!std::same_as<Work, Task>)
    explicit Task(const Work& work)
        : work_(&work), call_([](const void* erased, std::size_t index) {
              (*static_cast<const Work*>(erased))(index);
          }) {}

    void operator()(std::size_t index) const { call_(work_, index); }

private:
    const void* work_;
    void (*call_)(const void*, std::size_t);
};

/// `executor(count, task)` calls `task(i)` once for each i below `count`, in any order and on any
/// threads, and returns when all calls have.
template <class E>
concept ExecutorPolicy = std::invocable<const E&, std::size_t, Task> && std::move_constructible<E>;

/// An executor on the calling thread.
struct Serial {
    void operator()(std::size_t count, Task task) const {
        for (std::size_t i = 0; i < count; ++i) task(i);
    }
};

#if defined(_OPENMP)
/// An executor on OpenMP's threads.
struct OpenMp {
    int threads = 0; ///< 0 follows OMP_NUM_THREADS, or else uses every core.

    void operator()(std::size_t count, Task task) const {
        const auto end = static_cast<std::ptrdiff_t>(count);
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads > 0 ? threads : omp_get_max_threads())
        for (std::ptrdiff_t i = 0; i < end; ++i) task(static_cast<std::size_t>(i));
    }
};
using DefaultExecutor = OpenMp;
#else
using DefaultExecutor = Serial;
#endif

/// Holds any `ExecutorPolicy`, so that kernels are compiled once for all of them.
class Executor {
public:
    Executor() noexcept {} // `= default` can crash g++ 12

    template <class Policy>
        requires(!std::same_as<Policy, Executor>) && ExecutorPolicy<Policy>
    Executor(Policy policy)
        : policy_(std::make_shared<const Policy>(std::move(policy))),
          run_([](const void* erased, std::size_t count, Task task) {
              (*static_cast<const Policy*>(erased))(count, task);
          }) {}

    /// Calls `work(i)` for each i below `count`.
    template <std::invocable<std::size_t> Work>
    void for_each(std::size_t count, const Work& work) const {
        run(count, Task{work});
    }

    /// Calls `work(begin, end)` on blocks of `block` indices. Blocks do not depend on the number
    /// of threads, which is what keeps results the same on any number.
    template <std::invocable<std::size_t, std::size_t> Work>
    void for_blocks(std::size_t count, std::size_t block, const Work& work) const {
        for_each(divide_up(count, block),
                 [&](std::size_t i) { work(i * block, (std::min)(count, (i + 1) * block)); });
    }

private:
    VIRIAL_NOINLINE void run(std::size_t count, Task task) const {
        if (count <= 1) Serial{}(count, task);
        else if (policy_) run_(policy_.get(), count, task);
        else DefaultExecutor{}(count, task);
    }

    std::shared_ptr<const void> policy_;
    void (*run_)(const void*, std::size_t, Task) = nullptr;
};

/// A block size for loops that do a few operations on each item.
inline constexpr std::size_t light_block = 8192;

} // namespace virial
