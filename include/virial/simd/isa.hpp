#pragma once

/// The inline namespace of everything that leads to a kernel. With it, source files compiled for
/// different instruction sets share no kernel when they are linked into one program.
#if defined(__AVX512BW__)
#define VIRIAL_ISA avx512bw
#elif defined(__AVX512F__)
#define VIRIAL_ISA avx512f
#elif defined(__AVX2__) && defined(__FMA__)
#define VIRIAL_ISA avx2_fma
#elif defined(__AVX2__)
#define VIRIAL_ISA avx2
#elif defined(__AVX__) && defined(__FMA__)
#define VIRIAL_ISA avx_fma
#elif defined(__AVX__)
#define VIRIAL_ISA avx
#elif defined(__SSE4_2__)
#define VIRIAL_ISA sse4_2
#elif defined(__SSE4_1__)
#define VIRIAL_ISA sse4_1
#elif defined(__SSSE3__)
#define VIRIAL_ISA ssse3
#elif defined(__SSE3__)
#define VIRIAL_ISA sse3
#elif defined(__SSE2__) || defined(_M_X64)
#define VIRIAL_ISA sse2
#elif defined(__ARM_NEON) || defined(_M_ARM64)
#define VIRIAL_ISA neon
#else
#define VIRIAL_ISA other_isa
#endif

#define VIRIAL_QUOTE_WORD(word) #word
#define VIRIAL_QUOTE(macro) VIRIAL_QUOTE_WORD(macro)

namespace virial::inline VIRIAL_ISA {

/// The instruction set of this source file's kernels, such as "sse2" or "avx2_fma".
inline constexpr const char* instruction_set = VIRIAL_QUOTE(VIRIAL_ISA);

} // namespace virial::inline VIRIAL_ISA
