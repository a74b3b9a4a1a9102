#pragma once

#include <virial/core/body_columns.hpp>
#include <virial/core/number.hpp>

#include <cstddef>
#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace virial::detail {

/// Has the system map memory that is about to be filled, at once and in large pages. Otherwise,
/// first touching it takes longer than reading the file.
inline void expect_filling([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
    constexpr std::size_t page = 1 << 16; // A multiple of the usual sizes.
    if (bytes < 16 * page) return;
    const std::size_t skipped = (page - reinterpret_cast<std::uintptr_t>(memory) % page) % page;
    for (const int advice : {MADV_HUGEPAGE, MADV_POPULATE_WRITE})
        ::madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / page * page, advice);
#endif
}

/// Makes room in an empty array.
void reserve_for_file(auto& values, std::size_t count) {
    if (!values.empty()) return;
    values.reserve(count);
    expect_filling(values.data(), count * sizeof(*values.data()));
}

void resize_for_file(auto& values, std::size_t count) {
    reserve_for_file(values, count);
    values.resize(count);
}

inline void resize_for_file(BodyColumns<3, double>& columns, std::size_t count) {
    columns.for_each([count](auto& column) { reserve_for_file(column, count); });
    columns.resize(count);
}

} // namespace virial::detail
