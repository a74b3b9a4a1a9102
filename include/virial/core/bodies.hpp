#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/body.hpp>
#include <virial/core/body_columns.hpp>
#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/ids.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>
#include <virial/core/view.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial {

namespace detail {
struct Motion;
}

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
    Bodies(const Bodies<Dim, Other>& other) {
        columns_.ids = other.columns_.ids;
        columns_.resize(other.size());
        for (std::size_t i = 0; i < size(); ++i) {
            const Body<Dim, Other> body = other[i];
            validate(body, id(i));
            columns_.store(i, body);
        }
    }

    /// Takes whole arrays, as readers and models fill them. A refusal starts with the `context`.
    explicit Bodies(detail::BodyColumns<Dim, Real> columns, std::string_view context = {})
        : columns_(std::move(columns)) {
        require_room(size());
        if (columns_.ids.next() == 0) columns_.ids = detail::Ids::consecutive(0, size());
        bool valid = is_plain(columns_.mass, Sign::non_negative) &&
                     is_plain(columns_.radius, Sign::non_negative) &&
                     is_plain(columns_.softening, Sign::non_negative);
        for (int k = 0; k < Dim; ++k)
            valid &= is_plain(columns_.position[k], Sign::any) &&
                     is_plain(columns_.velocity[k], Sign::any);
        for (std::size_t i = 0; !valid && i < size(); ++i) validate((*this)[i], id(i), context);
    }

    [[nodiscard]] std::size_t size() const { return columns_.mass.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    [[nodiscard]] View<const Real> masses() const { return columns_.mass.view(); }
    [[nodiscard]] VIRIAL_INLINE VectorView<Dim, const Real> positions() const {
        return columns_.position.view();
    }
    [[nodiscard]] VIRIAL_INLINE VectorView<Dim, const Real> velocities() const {
        return columns_.velocity.view();
    }
    /// Empty until a body has a radius.
    [[nodiscard]] View<const Real> radii() const { return columns_.radius.view(); }
    /// Empty until a body has a softening length.
    [[nodiscard]] View<const Real> softenings() const { return columns_.softening.view(); }
    /// Empty until a body is of another component than the halo.
    [[nodiscard]] std::span<const Component> components() const { return columns_.component; }
    [[nodiscard]] Component component(std::size_t index) const {
        return components().empty() ? Component::halo : components()[index];
    }
    [[nodiscard]] bool has_names() const { return !columns_.name.empty(); }

    [[nodiscard]] BodyId id(std::size_t index) const { return columns_.ids[index]; }
    [[nodiscard]] std::string_view name(std::size_t index) const {
        return has_names() ? columns_.name[index] : std::string_view{};
    }
    [[nodiscard]] bool contains(BodyId id) const {
        return columns_.ids.find(id, size()).has_value();
    }
    [[nodiscard]] std::size_t index_of(BodyId id) const {
        const auto index = columns_.ids.find(id, size());
        if (!index) fail("there is no body with the id ", id);
        return *index;
    }
    /// The id of the first body with this name.
    [[nodiscard]] std::optional<BodyId> find(std::string_view name) const {
        const auto found = std::find(columns_.name.begin(), columns_.name.end(), name);
        if (found == columns_.name.end()) return std::nullopt;
        return id(static_cast<std::size_t>(found - columns_.name.begin()));
    }
    /// The index of the first of the heaviest bodies, or 0 if there are none.
    [[nodiscard]] std::size_t heaviest() const {
        const Real* mass = columns_.mass.data();
        return static_cast<std::size_t>(std::max_element(mass, mass + size()) - mass);
    }
    /// How messages name the body at `index`: "body 3", or "body 3 (Mars)".
    [[nodiscard]] std::string label(std::size_t index) const {
        return label(id(index), name(index));
    }

    /// A copy of the body at `index`. It is const so that assigning to it does not compile.
    const Value operator[](std::size_t index) const { return columns_.load(index); }
    [[nodiscard]] Value get(BodyId id) const { return (*this)[index_of(id)]; }

    void reserve(std::size_t count) {
        require_room(count);
        columns_.mass.reserve(count);
        columns_.position.reserve(count);
        columns_.velocity.reserve(count);
    }

    /// Appends a body, with an id above every earlier one.
    BodyId add(const Value& body) {
        require_room(size() + 1);
        validate(body, columns_.ids.next());
        const BodyId id = columns_.ids.append(size());
        columns_.resize(size() + 1);
        columns_.store(size() - 1, body);
        return id;
    }

    /// Appends copies of other bodies, with new ids.
    void append(const Bodies& others) {
        const std::size_t first = size();
        const std::size_t count = others.size();
        require_room(first + count);
        for (std::size_t i = 0; i < count; ++i) columns_.ids.append(first + i);
        columns_.resize(first + count);
        for (std::size_t i = 0; i < count; ++i) columns_.store(first + i, others[i]);
    }

    void set(BodyId id, const Value& body) {
        const std::size_t index = index_of(id);
        validate(body, id);
        columns_.store(index, body);
    }

    /// Replaces all the ids, with one for each body in order.
    void set_ids(std::vector<BodyId> ids) {
        if (ids.size() != size()) fail("there are ", ids.size(), " ids for ", size(), " bodies");
        columns_.ids = detail::Ids{std::move(ids)};
    }

    /// Takes time in proportion to `size()`. To remove many bodies, use `remove_if`.
    void remove(BodyId id) {
        const std::size_t index = index_of(id);
        columns_.ids.erase(index, size());
        columns_.for_each([index](auto& column) {
            std::move(column.data() + index + 1, column.data() + column.size(),
                      column.data() + index);
            column.resize(column.size() - 1);
        });
    }

    /// Removes the bodies at whose index the predicate holds, and returns their number.
    template <std::predicate<std::size_t> Predicate>
    std::size_t remove_if(Predicate is_removed) {
        std::vector<std::uint32_t> kept(size());
        std::size_t count = 0;
        for (std::uint32_t i = 0; i < kept.size(); ++i) {
            kept[count] = i;
            count += is_removed(std::size_t{i}) ? 0U : 1U;
        }
        kept.resize(count);
        const std::size_t removed = size() - kept.size();
        if (removed == 0) return 0;
        columns_.ids.keep(kept);
        std::size_t first_gap = 0;
        while (first_gap < count && kept[first_gap] == first_gap) ++first_gap;
        columns_.for_each([&](auto& column) {
            for (std::size_t i = first_gap; i < kept.size(); ++i)
                column[i] = std::move(column[kept[i]]);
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

    void archive(Archive& archive) {
        if (!archive.is_loading()) return columns_.archive(archive);
        detail::BodyColumns<Dim, Real> columns;
        columns.archive(archive);
        *this = Bodies{std::move(columns), archive.context()};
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

    /// True only if all values are valid. As bits, the largest magnitude is the largest number.
    static bool is_plain(const Column<Real>& column, Sign sign) {
        using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
        const Bits kept = ~Bits{0} >> (sign == Sign::any ? 1 : 0);
        Bits most = 0;
        for (std::size_t i = 0; i < column.size(); ++i)
            most = (std::max)(most, std::bit_cast<Bits>(column[i]) & kept);
        return most <= std::bit_cast<Bits>(static_cast<Real>(max_magnitude<Real>));
    }

    VIRIAL_COLD static void refuse(double value, Sign sign, std::string_view context, BodyId id,
                                   std::string_view name, const char* field, const char* axis) {
        require_valid<Real>(value, sign, context, label(id, name), ": ", field, axis);
    }

    template <Precision Given>
    static void validate(const Body<Dim, Given>& body, BodyId id, std::string_view context = {}) {
        const auto check = [&](double value, Sign sign, const char* field, const char* axis = "")
                               VIRIAL_INLINE_LAMBDA {
                                   if (!is_valid<Real>(value, sign)) [[unlikely]]
                                       refuse(value, sign, context, id, body.name, field, axis);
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

    detail::BodyColumns<Dim, Real> columns_;
};

/// The library's own way to change bodies in bulk. Its users keep the values valid.
struct detail::Motion {
    static auto& columns(auto& bodies) { return bodies.columns_; }
    static auto& position(auto& bodies) { return bodies.columns_.position; }
    static auto& velocity(auto& bodies) { return bodies.columns_.velocity; }
};

} // namespace virial
