#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/view.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace virial::detail {

/// The bodies of a simulation that are held in place.
class Pins {
public:
    [[nodiscard]] bool contains(BodyId id) const { return std::ranges::binary_search(ids_, id); }

    void set(BodyId id, bool pinned) {
        const auto place = std::ranges::lower_bound(ids_, id);
        if (pinned && !contains(id)) ids_.insert(place, id);
        else if (!pinned && contains(id)) ids_.erase(place);
    }

    /// Forgets the bodies that are gone, and stops the others.
    template <int Dim, Precision Real>
    void find(Bodies<Dim, Real>& bodies) {
        std::erase_if(ids_, [&](BodyId id) { return !bodies.contains(id); });
        indices_.clear();
        for (const BodyId id : ids_) indices_.push_back(bodies.index_of(id));
        zero(Motion::velocity(bodies));
    }

    template <int Dim, Precision Real>
    VIRIAL_INLINE void zero(VectorColumn<Dim, Real>& column) const {
        for (const std::size_t i : indices_)
            for (int k = 0; k < Dim; ++k) column[k][i] = 0;
    }

    [[nodiscard]] std::span<const std::size_t> indices() const { return indices_; }

    void archive(Archive& archive) {
        archive("pinned", ids_);
        archive.require(std::ranges::is_sorted(ids_), "pinned");
    }

private:
    std::vector<BodyId> ids_;
    std::vector<std::size_t> indices_;
};

} // namespace virial::detail
