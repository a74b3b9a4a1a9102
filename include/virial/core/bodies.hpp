#pragma once

#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/ids.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>
#include <virial/core/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial {

/// One body, as a value. A body of zero mass is a tracer: it feels forces and exerts none.
template <int Dim, Precision Real = double>
    requires Dimension<Dim>
struct Body {
    Real mass = 0;
    Vector<Dim, Real> position = Vector<Dim, Real>::Zero();
    Vector<Dim, Real> velocity = Vector<Dim, Real>::Zero();
    Real radius = 0;    ///< Read by `RadiusPlummer`.
    Real softening = 0; ///< Read by `Spline`.
    std::string name{};

    bool operator==(const Body&) const = default;
};

namespace detail {

struct Motion;

/// g++ 12 crashes if it first meets the defaults of `Body` within a braced list of bodies.
inline void instantiate_defaults() {
    [[maybe_unused]] const auto meet = [](const auto&...) {};
    meet(Body<2, float>{}, Body<2, double>{}, Body<3, float>{}, Body<3, double>{});
}

} // namespace detail

/// Bodies in a stable order, with stable ids, stored as one array a quantity.
/// Every stored value is valid: a call with bad input throws and changes nothing.
template <int Dim, Precision Real = double>
    requires Dimension<Dim>
class Bodies {
public:
    using Value = Body<Dim, Real>;

    Bodies() = default;
    Bodies(std::initializer_list<Value> bodies) {
        for (const Value& body : bodies) add(body);
    }

    /// Converts between float and double, and refuses values that float cannot hold.
    template <Precision Other>
        requires(!std::same_as<Other, Real>)
    Bodies(const Bodies<Dim, Other>& other) : ids_(other.ids_) {
        resize(other.size());
        for (std::size_t i = 0; i < size(); ++i) {
            const Body<Dim, Other> body = other[i];
            validate(body, id(i));
            store(i, body);
        }
    }

    [[nodiscard]] std::size_t size() const { return mass_.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    [[nodiscard]] View<const Real> masses() const { return mass_.view(); }
    [[nodiscard]] VectorView<Dim, const Real> positions() const { return position_.view(); }
    [[nodiscard]] VectorView<Dim, const Real> velocities() const { return velocity_.view(); }
    /// Empty until a body has a radius.
    [[nodiscard]] View<const Real> radii() const { return radius_.view(); }
    /// Empty until a body has a softening length.
    [[nodiscard]] View<const Real> softenings() const { return softening_.view(); }
    [[nodiscard]] bool has_names() const { return !name_.empty(); }

    [[nodiscard]] BodyId id(std::size_t index) const { return ids_[index]; }
    [[nodiscard]] std::string_view name(std::size_t index) const {
        return has_names() ? name_[index] : std::string_view{};
    }
    [[nodiscard]] bool contains(BodyId id) const { return ids_.find(id, size()).has_value(); }
    [[nodiscard]] std::size_t index_of(BodyId id) const {
        const auto index = ids_.find(id, size());
        if (!index) fail("there is no body with the id ", id);
        return *index;
    }
    /// The id of the first body with this name.
    [[nodiscard]] std::optional<BodyId> find(std::string_view name) const {
        const auto found = std::find(name_.begin(), name_.end(), name);
        if (found == name_.end()) return std::nullopt;
        return id(static_cast<std::size_t>(found - name_.begin()));
    }
    /// How messages name the body at `index`: "body 3", or "body 3 (Mars)".
    [[nodiscard]] std::string label(std::size_t index) const {
        return label(id(index), name(index));
    }

    /// A copy of the body at `index`. It is const so that assigning to it does not compile.
    const Value operator[](std::size_t index) const {
        return {.mass = mass_[index],
                .position = positions()[index],
                .velocity = velocities()[index],
                .radius = radius_.empty() ? 0 : radius_[index],
                .softening = softening_.empty() ? 0 : softening_[index],
                .name = std::string{name(index)}};
    }
    [[nodiscard]] Value get(BodyId id) const { return (*this)[index_of(id)]; }

    void reserve(std::size_t count) {
        require_room(count);
        mass_.reserve(count);
        position_.reserve(count);
        velocity_.reserve(count);
    }

    /// Appends a body, with an id above every earlier one.
    BodyId add(const Value& body) {
        require_room(size() + 1);
        validate(body, ids_.next());
        const BodyId id = ids_.append(size());
        resize(size() + 1);
        store(size() - 1, body);
        return id;
    }

    void set(BodyId id, const Value& body) {
        const std::size_t index = index_of(id);
        validate(body, id);
        store(index, body);
    }

    /// Replaces all the ids, with one for each body in order.
    void set_ids(std::vector<BodyId> ids) {
        if (ids.size() != size()) fail("there are ", ids.size(), " ids for ", size(), " bodies");
        ids_ = detail::Ids{std::move(ids)};
    }

    /// Takes time in proportion to `size()`. To remove many bodies, use `remove_if`.
    void remove(BodyId id) {
        const std::size_t removed = index_of(id);
        remove_if([removed](std::size_t index) { return index == removed; });
    }

    /// Removes the bodies at whose index the predicate holds, and returns their number.
    template <std::predicate<std::size_t> Predicate>
    std::size_t remove_if(Predicate is_removed) {
        std::vector<std::uint32_t> kept;
        kept.reserve(size());
        for (std::uint32_t i = 0; i < size(); ++i)
            if (!is_removed(std::size_t{i})) kept.push_back(i);
        const std::size_t removed = size() - kept.size();
        if (removed == 0) return 0;
        ids_.keep(kept);
        for_each_column([&](auto& column) {
            for (std::size_t i = 0; i < kept.size(); ++i) std::swap(column[i], column[kept[i]]);
            column.resize(kept.size());
        });
        return removed;
    }

    /// The same ids and values, in the same order.
    bool operator==(const Bodies& other) const {
        if (size() != other.size()) return false;
        for (std::size_t i = 0; i < size(); ++i)
            if (id(i) != other.id(i) || (*this)[i] != other[i]) return false;
        return true;
    }

private:
    template <int OtherDim, Precision Other>
        requires Dimension<OtherDim>
    friend class Bodies;
    friend struct detail::Motion;

    VIRIAL_COLD static std::string label(BodyId id, std::string_view name) {
        return name.empty() ? detail::join("body ", id)
                            : detail::join("body ", id, " (", name, ")");
    }

    static void require_room(std::size_t count) {
        if (count > max_bodies) fail(count, " bodies are more than the limit of ", max_bodies);
    }

    template <Precision Given>
    static void validate(const Body<Dim, Given>& body, BodyId id) {
        const auto check = [&](double value, Sign sign, const char* field, const char* axis = "") {
            if (!is_valid<Real>(value, sign))
                require_valid<Real>(value, sign, label(id, body.name), ": ", field, axis);
        };
        check(body.mass, Sign::non_negative, "mass");
        for (int k = 0; k < Dim; ++k) {
            check(body.position[k], Sign::any, "position ", axis_name[k]);
            check(body.velocity[k], Sign::any, "velocity ", axis_name[k]);
        }
        check(body.radius, Sign::non_negative, "radius");
        check(body.softening, Sign::non_negative, "softening");
        if (body.mass > 0 && static_cast<Real>(body.mass) == 0)
            fail(label(id, body.name), ": mass ", body.mass, " is too small for float");
    }

    template <Precision Given>
    void store(std::size_t index, const Body<Dim, Given>& body) {
        mass_[index] = static_cast<Real>(body.mass);
        for (int k = 0; k < Dim; ++k) {
            position_[k][index] = static_cast<Real>(body.position[k]);
            velocity_[k][index] = static_cast<Real>(body.velocity[k]);
        }
        store_optional(radius_, index, static_cast<Real>(body.radius));
        store_optional(softening_, index, static_cast<Real>(body.softening));
        store_optional(name_, index, body.name);
    }

    template <class T>
    void store_optional(auto& column, std::size_t index, const T& value) {
        if (column.empty() && value == T{}) return;
        column.resize(size());
        column[index] = value;
    }

    void resize(std::size_t count) {
        for_each_column([count](auto& column) { column.resize(count); });
    }

    void for_each_column(auto visit) {
        for (int k = 0; k < Dim; ++k) {
            visit(position_[k]);
            visit(velocity_[k]);
        }
        if (!radius_.empty()) visit(radius_);
        if (!softening_.empty()) visit(softening_);
        if (!name_.empty()) visit(name_);
        visit(mass_);
    }

    detail::Ids ids_;
    Column<Real> mass_;
    VectorColumn<Dim, Real> position_;
    VectorColumn<Dim, Real> velocity_;
    Column<Real> radius_;
    Column<Real> softening_;
    std::vector<std::string> name_;
};

/// The library's own way to move bodies in bulk. Its users keep the values valid.
struct detail::Motion {
    static auto& position(auto& bodies) { return bodies.position_; }
    static auto& velocity(auto& bodies) { return bodies.velocity_; }
};

} // namespace virial
