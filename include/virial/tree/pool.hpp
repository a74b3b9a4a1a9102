#pragma once

// Arrays whose size wanders from step to step. They take a margin when they have to grow, so that
// a warm simulation does not allocate.

#include <algorithm>
#include <cstddef>
#include <vector>

namespace virial::detail::tree {

template <class T>
void reserve_margin(std::vector<T>& pool, std::size_t size) {
    pool.reserve(size + size / 8 + 64);
}

template <class T>
void resize_pool(std::vector<T>& pool, std::size_t size) {
    if (size > pool.capacity()) reserve_margin(pool, size);
    pool.resize(size);
}

/// Keeps the first `kept` entries.
template <class T>
void append_to_pool(std::vector<T>& pool, std::size_t kept, const std::vector<T>& more) {
    resize_pool(pool, kept + more.size());
    std::copy(more.begin(), more.end(), pool.data() + kept);
}

} // namespace virial::detail::tree
