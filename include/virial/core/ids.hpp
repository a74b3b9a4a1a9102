#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace virial {

/// Names a body for as long as it exists. Ids are not negative, and are never given out twice.
using BodyId = std::int64_t;

namespace detail {

/// The ids of a row of bodies. Consecutive ones take no memory; others are found by bisection.
class Ids {
public:
    Ids() = default;

    /// A refusal starts with the `context`.
    explicit Ids(std::vector<BodyId> ids, std::string_view context = {}) : ids_(std::move(ids)) {
        if (ids_.empty()) return;
        BodyId low = last_id;
        BodyId high = 0;
        bool rising = true;
        for (std::size_t i = 0; i < ids_.size(); ++i) {
            low = (std::min)(low, ids_[i]);
            high = (std::max)(high, ids_[i]);
            rising &= i == 0 || ids_[i - 1] < ids_[i];
        }
        if (low < 0 || high > last_id)
            fail(context, "id ", low < 0 ? low : high,
                 " is outside the range of ids, 0 to 2^63 - 2");
        next_ = high + 1;
        first_ = low;
        if (rising && static_cast<std::size_t>(next_ - low) == ids_.size())
            ids_ = std::vector<BodyId>();
        else if (!rising) sort(context);
    }

    /// The ids from `first` on, for `count` bodies.
    static Ids consecutive(BodyId first, std::size_t count) {
        Ids ids;
        ids.first_ = first;
        ids.next_ = first + static_cast<BodyId>(count);
        return ids;
    }

    BodyId operator[](std::size_t index) const {
        return ids_.empty() ? first_ + static_cast<BodyId>(index) : ids_[index];
    }

    [[nodiscard]] std::optional<std::size_t> find(BodyId id, std::size_t size) const {
        if (id < first_) return std::nullopt;
        auto index = static_cast<std::size_t>(id - first_);
        if (!by_id_.empty()) {
            const auto found = std::partition_point(by_id_.begin(), by_id_.end(),
                                                    [&](std::uint32_t i) { return ids_[i] < id; });
            index = found == by_id_.end() ? size : *found;
        } else if (!ids_.empty()) {
            index = static_cast<std::size_t>(std::lower_bound(ids_.begin(), ids_.end(), id) -
                                             ids_.begin());
        }
        if (index >= size || (*this)[index] != id) return std::nullopt;
        return index;
    }

    [[nodiscard]] BodyId next() const { return next_; }

    /// No id below this will be given out.
    void skip_to(BodyId next) { next_ = (std::max)(next_, next); }

    /// Gives an id to the body that follows the first `size`.
    BodyId append(std::size_t size) {
        if (next_ > last_id) fail("there is no id left for a body");
        if (size == 0) first_ = next_;
        if (ids_.empty() && next_ != (*this)[size]) ids_ = all(size);
        if (!ids_.empty()) ids_.push_back(next_);
        if (!by_id_.empty()) by_id_.push_back(static_cast<std::uint32_t>(size));
        return next_++;
    }

    void erase(std::size_t index, std::size_t size) {
        if (ids_.empty()) ids_ = all(size);
        ids_.erase(ids_.begin() + static_cast<std::ptrdiff_t>(index));
        std::erase(by_id_, index);
        for (std::uint32_t& place : by_id_) place -= place > index ? 1U : 0U;
    }

    /// Keeps the ids at the rising indices `kept`.
    void keep(const std::vector<std::uint32_t>& kept) {
        std::vector<BodyId> ids(kept.size());
        for (std::size_t i = 0; i < kept.size(); ++i) ids[i] = (*this)[kept[i]];
        const BodyId next = next_;
        *this = Ids{std::move(ids)};
        next_ = next;
    }

    void archive(Archive& archive, std::size_t size) {
        BodyId first = first_;
        BodyId next = next_;
        archive("first id", first);
        archive("next id", next);
        archive("id", ids_);
        if (!archive.is_loading()) return;
        archive.require(ids_.empty() ? first >= 0 &&
                                           first <= last_id - static_cast<BodyId>(size) + (size > 0)
                                     : ids_.size() == size,
                        "id");
        *this = ids_.empty() ? consecutive(first, size) : Ids{std::move(ids_), archive.context()};
        archive.require(next >= next_, "next id");
        next_ = next;
    }

private:
    static constexpr BodyId last_id = (std::numeric_limits<BodyId>::max)() - 1;

    [[nodiscard]] std::vector<BodyId> all(std::size_t size) const {
        std::vector<BodyId> ids(size);
        std::iota(ids.begin(), ids.end(), first_);
        return ids;
    }

    void sort(std::string_view context) {
        const auto range = static_cast<std::uint64_t>(next_ - first_);
        const BodyId twice =
            range <= 4 * ids_.size() ? sort_by_place(range) : sort_by_digits(range);
        if (twice >= 0) fail(context, "two bodies have the id ", twice);
    }

    /// These two return an id that occurs twice, or -1.
    BodyId sort_by_place(std::uint64_t range) {
        constexpr std::uint32_t none = ~std::uint32_t{0};
        by_id_.assign(range, none);
        for (std::uint32_t i = 0; i < ids_.size(); ++i)
            if (std::exchange(by_id_[static_cast<std::size_t>(ids_[i] - first_)], i) != none)
                return ids_[i];
        std::erase(by_id_, none);
        by_id_.shrink_to_fit();
        return -1;
    }

    BodyId sort_by_digits(std::uint64_t range) {
        constexpr int bits = 8;
        by_id_.resize(ids_.size());
        std::iota(by_id_.begin(), by_id_.end(), 0U);
        std::vector<std::uint32_t> sorted(ids_.size());
        for (int shift = 0; shift < 64 && range >> shift != 0; shift += bits) {
            const auto digit = [&](BodyId id) {
                return static_cast<std::size_t>((id - first_) >> shift) % (1U << bits);
            };
            std::array<std::uint32_t, 1U << bits> next{};
            for (const BodyId id : ids_) ++next[digit(id)];
            std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
            for (const std::uint32_t i : by_id_) sorted[next[digit(ids_[i])]++] = i;
            by_id_.swap(sorted);
        }
        for (std::size_t i = 1; i < by_id_.size(); ++i)
            if (ids_[by_id_[i]] == ids_[by_id_[i - 1]]) return ids_[by_id_[i]];
        return -1;
    }

    std::vector<BodyId> ids_;
    std::vector<std::uint32_t> by_id_; ///< Empty if the ids rise.
    BodyId first_ = 0;                 ///< None is lower.
    BodyId next_ = 0;
};

} // namespace detail
} // namespace virial
