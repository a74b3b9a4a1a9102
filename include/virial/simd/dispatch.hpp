#pragma once

// One program for several instruction sets, with the CMake function virial_add_dispatch.

#include <xsimd/xsimd.hpp>

#include <type_traits>
#include <utility>

#if defined(VIRIAL_DISPATCH) && !defined(VIRIAL_DISPATCH_TO) && defined(__AVX__)
#error                                                                                             \
    "with virial_add_dispatch, leave out -march=native and -mavx, or the program cannot run elsewhere"
#endif

namespace virial {

/// The first parameter of a function that is compiled for several instruction sets. Such functions
/// are all that the rest of the program can see of their source file.
template <class Architecture>
struct CompiledFor {};

#if defined(VIRIAL_DISPATCH_TO)
/// That of this compilation of the source file.
using ThisTarget = CompiledFor<VIRIAL_DISPATCH_TO>;
#else
using ThisTarget = CompiledFor<xsimd::default_arch>;
#endif

/// Returns `call(CompiledFor<A>{})` for the best A that this processor has.
template <class Call>
    requires std::is_invocable_v<Call, ThisTarget>
decltype(auto) dispatch(Call&& call) {
#if defined(VIRIAL_DISPATCH)
    using Wide = xsimd::fma3<xsimd::avx2>;
    // xsimd's own call would end the program on an exception, so it only chooses.
    const int level = xsimd::dispatch<xsimd::arch_list<xsimd::avx512bw, Wide, xsimd::sse2>>(
        []<class A>(A /*chosen*/) {
            return std::is_same_v<A, xsimd::avx512bw> ? 2 : std::is_same_v<A, Wide> ? 1 : 0;
        })();
    // xsimd 8 does not ask whether the system saves the wide registers.
    if (level == 2 && __builtin_cpu_supports("avx512vl"))
        return std::forward<Call>(call)(CompiledFor<xsimd::avx512bw>{});
    if (level >= 1 && __builtin_cpu_supports("avx2"))
        return std::forward<Call>(call)(CompiledFor<Wide>{});
    return std::forward<Call>(call)(CompiledFor<xsimd::sse2>{});
#else
    return std::forward<Call>(call)(ThisTarget{});
#endif
}

} // namespace virial
