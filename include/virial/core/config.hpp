#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define VIRIAL_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define VIRIAL_SANITIZED
#endif
#endif

/// Marks the small functions of a kernel, which are only fast once merged into its loop. Under a
/// sanitizer, forcing that would triple the compile time.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(VIRIAL_SANITIZED)
#define VIRIAL_INLINE [[gnu::always_inline]] inline
#define VIRIAL_INLINE_LAMBDA __attribute__((always_inline))
#else
#define VIRIAL_INLINE inline
#define VIRIAL_INLINE_LAMBDA
#endif

/// As `VIRIAL_INLINE`, for what a GPU thread calls too. nvcc refuses a `__device__` template that
/// is also given SIMD packs, but with --expt-relaxed-constexpr it takes a constexpr one. It checks
/// the calls of only the first kind, so the project's own build defines `VIRIAL_DEVICE_ONLY`.
#if !defined(__CUDACC__)
#define VIRIAL_PORTABLE VIRIAL_INLINE
#elif defined(VIRIAL_DEVICE_ONLY)
#define VIRIAL_PORTABLE VIRIAL_INLINE __host__ __device__
#else
#define VIRIAL_PORTABLE VIRIAL_INLINE constexpr
#endif

/// Unrolls a loop over axes or rows, so that its arrays stay in registers at -O2 as at -O3.
#if defined(__CUDA_ARCH__)
#define VIRIAL_UNROLL _Pragma("unroll")
#define VIRIAL_UNROLL_ALL _Pragma("unroll")
#elif defined(__GNUC__)
#if defined(__NVCC__)
#pragma nv_diag_suppress 1675 // These are for the host's compiler.
#endif
#define VIRIAL_UNROLL _Pragma("GCC unroll 8")
#define VIRIAL_UNROLL_ALL _Pragma("GCC unroll 1024")
#else
#define VIRIAL_UNROLL
#define VIRIAL_UNROLL_ALL
#endif

/// Starts to load a cache line that will soon be needed.
#if defined(__GNUC__)
#define VIRIAL_PREFETCH(address) __builtin_prefetch(address)
#else
#define VIRIAL_PREFETCH(address)
#endif

/// Gives a hot loop the registers to itself, or keeps a rare path out of one.
#if defined(__GNUC__)
#define VIRIAL_NOINLINE [[gnu::noinline]]
#define VIRIAL_COLD [[gnu::cold, gnu::noinline]]
#else
#define VIRIAL_NOINLINE
#define VIRIAL_COLD
#endif
