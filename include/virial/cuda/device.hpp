#pragma once

// The parallel algorithms that all work on the device is made of.

#include <virial/core/number.hpp>
#include <virial/cuda/memory.hpp>

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

using Index = std::uint32_t;

/// Thrust's temporary memory, kept from call to call.
class Arena {
public:
    using value_type = char;

    char* allocate(std::ptrdiff_t bytes) {
        if (used_ == blocks_.size()) blocks_.emplace_back();
        char* const memory = blocks_[used_].room(static_cast<std::size_t>(bytes));
        ++used_;
        return memory;
    }

    void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}
    void reset() { used_ = 0; }

private:
    std::vector<Buffer<char>> blocks_;
    std::size_t used_ = 0;
};

/// Merges values that have `include`.
struct Include {
    template <std::copyable T>
    VIRIAL_ITEM T operator()(T whole, const T& part) const {
        whole.include(part);
        return whole;
    }
};

#if defined(__CUDACC__)
inline constexpr unsigned block_threads = 128;

/// Thrust's own kernel holds four copies of the work, and leaves ptxas to spill its registers.
template <class Work>
__global__ void __launch_bounds__(block_threads, 1) each_item(Index count, const Work work) {
    if (const Index i = blockIdx.x * block_threads + threadIdx.x; i < count) work(i);
}
#endif

/// Work on one stream. A call that returns a value waits for it.
class Device {
public:
    Stream stream{};

    void for_each(std::size_t count, const std::invocable<Index> auto& work) {
#if defined(__CUDACC__)
        if (count == 0) return;
        each_item<<<static_cast<unsigned>(divide_up(count, block_threads)), block_threads, 0,
                    stream>>>(static_cast<Index>(count), work);
        check(cudaGetLastError());
#else
        run([&](auto policy) { thrust::for_each_n(policy, indices(), count, work); });
#endif
    }

    /// Merges `value(i)` for each i below `count`.
    template <std::copyable T>
    T reduce(std::size_t count, const std::invocable<Index> auto& value, T total,
             const auto& merge) {
        run([&](auto policy) {
            total = thrust::reduce(policy, values(value), values(value) + distance(count), total,
                                   merge);
        });
        return total;
    }

    bool all_of(std::size_t count, const std::predicate<Index> auto& holds) {
        return count == 0 || reduce(count, holds, true, std::logical_and<>{});
    }

    /// Replaces `count` numbers, and the place after them, by the sums of those before each.
    /// Returns the last.
    Index scan(Index* numbers, std::size_t count) {
        Index total = 0;
        copy_bytes(numbers + count, &total, sizeof total, stream);
        run([&](auto policy) {
            thrust::exclusive_scan(policy, numbers, numbers + count + 1, numbers);
        });
        transfer(&total, numbers + count, 1, stream);
        return total;
    }

    /// Merges `value(i)` over each run of equal keys.
    template <std::copyable T>
    void reduce_runs(const std::uint64_t* keys, std::size_t count,
                     const std::invocable<Index> auto& value, T* totals) {
        run([&](auto policy) {
            thrust::reduce_by_key(policy, keys, keys + count, values(value),
                                  thrust::make_discard_iterator(), totals, std::equal_to<>{},
                                  Include{});
        });
    }

    void stable_sort(std::uint64_t* keys, Index* items, std::size_t count) {
        run([&](auto policy) { thrust::stable_sort_by_key(policy, keys, keys + count, items); });
    }

private:
    static thrust::counting_iterator<Index> indices() {
        return thrust::counting_iterator<Index>{0};
    }
    static auto values(const auto& value) {
        return thrust::make_transform_iterator(indices(), value);
    }
    static std::ptrdiff_t distance(std::size_t count) { return static_cast<std::ptrdiff_t>(count); }

    /// Thrust checks each of its calls.
    void run(const auto& algorithm) {
        arena_.reset();
#if defined(__CUDACC__)
        try {
            algorithm(thrust::cuda::par_nosync(arena_).on(stream));
        } catch (const thrust::system_error& error) {
            check(static_cast<cudaError_t>(error.code().value()));
            throw;
        }
#else
        algorithm(thrust::device(arena_));
#endif
    }

    Arena arena_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
