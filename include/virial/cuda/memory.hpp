#pragma once

// Memory on the device. Compiled by anything but nvcc, the device is Thrust's host back end.

#include <virial/core/config.hpp>
#include <virial/core/error.hpp>
#include <virial/simd/isa.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__CUDACC__)
#if !defined(__CUDACC_RELAXED_CONSTEXPR__) || !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "virial::cuda needs nvcc's options --expt-relaxed-constexpr and --extended-lambda"
#endif
#include <cuda_runtime.h>
/// Marks the work on one item.
#define VIRIAL_ITEM __host__ __device__
#define VIRIAL_BACK_END on_gpu
#elif defined(THRUST_DEVICE_SYSTEM)
#define VIRIAL_ITEM
#define VIRIAL_BACK_END on_host
#else
#error "compile virial::cuda with nvcc"
#endif

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

[[noreturn]] inline void refuse_allocation(std::size_t bytes) {
    fail("the GPU has too little memory: it cannot give ", bytes, " more bytes");
}

#if defined(__CUDACC__)

using Stream = cudaStream_t;

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    static_cast<void>(cudaGetLastError()); // Or the next call would report it again.
    const bool is_absent = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
                           status == cudaErrorStubLibrary ||
                           status == cudaErrorNoKernelImageForDevice;
    fail(is_absent ? "there is no usable CUDA device: " : "CUDA failed: ",
         cudaGetErrorString(status));
}

inline void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation && cudaGetLastError() == status)
        refuse_allocation(bytes);
    check(status);
    return memory;
}

/// A destructor cannot throw, and an error of the device comes back at the next call.
inline void release(void* memory) { static_cast<void>(cudaFree(memory)); }

inline void wait(Stream stream) { check(cudaStreamSynchronize(stream)); }

inline void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

inline bool is_on_device(const void* pointer) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
}

#else

using Stream = void*;

/// That of cudaMalloc.
inline constexpr std::align_val_t device_alignment{256};

inline void* allocate(std::size_t bytes) {
    void* const memory = ::operator new(bytes, device_alignment, std::nothrow);
    if (memory == nullptr) refuse_allocation(bytes);
    return memory;
}

inline void release(void* memory) { ::operator delete(memory, device_alignment); }
inline void wait(Stream /*stream*/) {}
inline void copy_bytes(void* to, const void* from, std::size_t bytes, Stream /*stream*/) {
    std::memcpy(to, from, bytes);
}
inline bool is_on_device(const void* /*pointer*/) { return true; }

#endif

/// Copies in any direction, and waits for it.
template <class T>
    requires std::is_trivially_copyable_v<T>
void transfer(T* to, const T* from, std::size_t count, Stream stream) {
    if (count == 0) return;
    copy_bytes(to, from, count * sizeof(T), stream);
    wait(stream);
}

/// Scratch memory on the device. A copy starts empty.
template <class T>
    requires std::is_trivially_copyable_v<T>
class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer& /*other*/) noexcept {}
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(const Buffer& /*other*/) noexcept {
        return *this;
    } // NOLINT(*-self-assignment)
    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~Buffer() = default;

    /// Makes room for `count` values, and keeps the first `kept`. It grows with a margin, so that a
    /// warm simulation does not allocate.
    T* room(std::size_t count, std::size_t kept = 0, Stream stream = {}) {
        if (count <= capacity_) return data();
        if (kept == 0) *this = Buffer{};
        const std::size_t capacity = count + (kept > 0 ? count / 2 : count / 8) + 64;
        Memory larger{static_cast<T*>(allocate(capacity * sizeof(T)))};
        transfer(larger.get(), data(), kept, stream);
        memory_ = std::move(larger);
        capacity_ = capacity;
        return data();
    }

    [[nodiscard]] T* data() const { return memory_.get(); }

private:
    struct Release {
        void operator()(T* memory) const { release(memory); }
    };
    using Memory = std::unique_ptr<T, Release>;

    Memory memory_;
    std::size_t capacity_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
