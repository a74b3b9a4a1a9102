#pragma once

#include <virial/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace virial {

/// Names a body for as long as it exists. Ids are not negative, and are never given out twice.
using BodyId = std::int64_t;

namespace detail {

/// The ids of a row of bodies. Ids 0, 1, 2, ... take no memory; others are found by bisection.
class Ids {
public:
    Ids() = default;

    explicit Ids(std::vector<BodyId> ids) : ids_(std::move(ids)) {
        sort();
        for (std::size_t i = 0; i < by_id_.size(); ++i) {
            const BodyId id = ids_[by_id_[i]];
            if (id < 0 || id == (std::numeric_limits<BodyId>::max)())
                fail("id ", id, " is outside the range of ids, 0 to 2^63 - 2");
            if (id < next_) fail("two bodies have the id ", id);
            next_ = id + 1;
        }
    }

    BodyId operator[](std::size_t index) const {
        return ids_.empty() ? static_cast<BodyId>(index) : ids_[index];
    }

    [[nodiscard]] std::optional<std::size_t> find(BodyId id, std::size_t size) const {
        if (ids_.empty()) {
            if (id < 0 || static_cast<std::size_t>(id) >= size) return std::nullopt;
            return static_cast<std::size_t>(id);
        }
        const auto found = std::partition_point(by_id_.begin(), by_id_.end(),
                                                [&](std::uint32_t i) { return ids_[i] < id; });
        if (found == by_id_.end() || ids_[*found] != id) return std::nullopt;
        return *found;
    }

    [[nodiscard]] BodyId next() const { return next_; }

    /// Gives an id to the body that follows the first `size`.
    BodyId append(std::size_t size) {
        if (next_ == (std::numeric_limits<BodyId>::max)()) fail("there is no id left for a body");
        if (!ids_.empty() || next_ != static_cast<BodyId>(size)) {
            ids_.push_back(next_);
            by_id_.push_back(static_cast<std::uint32_t>(size));
        }
        return next_++;
    }

    /// Keeps the ids at the rising indices `kept`.
    void keep(const std::vector<std::uint32_t>& kept) {
        std::vector<BodyId> ids(kept.size());
        for (std::size_t i = 0; i < kept.size(); ++i) ids[i] = (*this)[kept[i]];
        ids_ = std::move(ids);
        sort();
    }

private:
    void sort() {
        by_id_.resize(ids_.size());
        std::iota(by_id_.begin(), by_id_.end(), 0U);
        if (!std::is_sorted(ids_.begin(), ids_.end()))
            std::sort(by_id_.begin(), by_id_.end(),
                      [&](std::uint32_t a, std::uint32_t b) { return ids_[a] < ids_[b]; });
    }

    std::vector<BodyId> ids_;
    std::vector<std::uint32_t> by_id_;
    BodyId next_ = 0;
};

} // namespace detail
} // namespace virial
