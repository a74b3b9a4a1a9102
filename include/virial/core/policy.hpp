#pragma once

// What all policies share: an optional workspace, an optional check, and choice at run time.

#include <virial/core/error.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace virial {

/// Stands in for the `Workspace` of a policy that declares none.
struct NoWorkspace {};

namespace detail {

template <class Policy, int Dim, class Real>
struct WorkspaceTraits {
    using Type = NoWorkspace;
};

template <class Policy, int Dim, class Real>
    requires requires { typename Policy::template Workspace<Dim, Real>; }
struct WorkspaceTraits<Policy, Dim, Real> {
    using Type = typename Policy::template Workspace<Dim, Real>;
};

template <std::copyable Policy>
void validate(const Policy& policy) {
    if constexpr (requires { policy.validate(); }) policy.validate();
}

} // namespace detail

template <class Policy, int Dim, class Real>
using WorkspaceOf = typename detail::WorkspaceTraits<Policy, Dim, Real>::Type;

/// One of several policies, chosen at run time. It starts as the first.
template <std::copyable... Policies>
class OneOf {
public:
    /// Only the workspace of the policy in use holds memory.
    template <int Dim, class Real>
    using Workspace = std::variant<WorkspaceOf<Policies, Dim, Real>...>;

    OneOf() = default;
    template <class Policy>
        requires(std::same_as<Policy, Policies> || ...)
    OneOf(const Policy& policy) : choice_(policy) {}

    /// The policy with this `name`, at its default settings.
    explicit OneOf(std::string_view name) {
        if (((name == Policies::name && (choice_ = Policies{}, true)) || ...)) return;
        std::string known;
        for (const std::string& other : names()) known += (known.empty() ? "" : ", ") + other;
        fail("'", name, "' is not one of ", known);
    }

    [[nodiscard]] static std::vector<std::string> names() {
        return {std::string{Policies::name}...};
    }
    [[nodiscard]] std::string_view name() const {
        return visit([](const auto& policy) { return std::string_view{policy.name}; });
    }

    /// The chosen policy if it is a `Policy`, or else null.
    template <class Policy>
    [[nodiscard]] Policy* get_if() {
        return std::get_if<Policy>(&choice_);
    }
    template <class Policy>
    [[nodiscard]] const Policy* get_if() const {
        return std::get_if<Policy>(&choice_);
    }

    void validate() const {
        visit([](const auto& policy) { detail::validate(policy); });
    }

protected:
    auto visit(auto call) const { return std::visit(call, choice_); }

    /// Calls `call(policy, its workspace)`.
    template <std::size_t Index = 0>
    auto visit(auto& workspace, auto call) const {
        if constexpr (Index + 1 < sizeof...(Policies))
            if (choice_.index() != Index) return visit<Index + 1>(workspace, call);
        if (workspace.index() != Index) workspace.template emplace<Index>();
        return call(*std::get_if<Index>(&choice_), *std::get_if<Index>(&workspace));
    }

private:
    std::variant<Policies...> choice_;
};

} // namespace virial
