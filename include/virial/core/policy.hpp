#pragma once

// What all policies share: an optional workspace, an optional check, and choice at run time.

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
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

template <std::move_constructible Policy>
void validate(const Policy& policy) {
    if constexpr (requires { policy.validate(); }) policy.validate();
}

/// A policy of one's own need not have a name.
template <std::move_constructible Policy>
std::string name_of(const Policy& policy) {
    if constexpr (requires { policy.name(); }) return std::string{policy.name()};
    else if constexpr (requires { std::string{Policy::name}; }) return std::string{Policy::name};
    else return "unnamed";
}

template <std::copyable Policy>
void archive_settings(Archive& archive, Policy& policy) {
    static_assert(Archivable<Policy> || std::is_empty_v<Policy>,
                  "for a checkpoint, a policy with settings needs void archive(Archive&)");
    if constexpr (Archivable<Policy>) policy.archive(archive);
}

template <std::copyable Policy>
void archive_policy(Archive& archive, std::string_view role, Policy& policy) {
    std::string name = name_of(policy);
    archive(role, name);
    if constexpr (requires { Policy::names(); })
        for (const std::string& known : Policy::names())
            if (archive.is_loading() && known == name) policy = Policy{name};
    if (name != name_of(policy))
        fail(archive.context(), "its ", role, " is ", name, ", but the simulation's is ",
             name_of(policy));
    archive_settings(archive, policy);
}

} // namespace detail

/// A policy's nested `Workspace`, or else `NoWorkspace`.
template <class Policy, int Dim, class Real>
using WorkspaceOf = typename detail::WorkspaceTraits<Policy, Dim, Real>::Type;

/// One of several policies, chosen at run time. It starts as the first.
template <std::semiregular... Policies>
class OneOf {
    template <class Policy>
    static constexpr std::size_t index_of = [] {
        std::size_t index = 0;
        static_cast<void>(((std::same_as<Policy, Policies> || (++index, false)) || ...));
        return index;
    }();

    template <std::size_t Index = 0>
    static auto visit(auto& policies, std::size_t chosen, const auto& call) {
        if constexpr (Index + 1 < sizeof...(Policies))
            if (chosen != Index) return visit<Index + 1>(policies, chosen, call);
        return call(std::get<Index>(policies));
    }

public:
    /// Only the workspace of the policy in use holds memory.
    template <int Dim, class Real>
    using Workspace = std::variant<WorkspaceOf<Policies, Dim, Real>...>;

    OneOf() = default;
    template <class Policy>
        requires(std::same_as<Policy, Policies> || ...)
    OneOf(const Policy& policy) : chosen_(index_of<Policy>) {
        std::get<Policy>(policies_) = policy;
    }

    /// The policy with this `name`, at its default settings.
    explicit OneOf(std::string_view name) {
        for (const std::string_view other : {std::string_view{Policies::name}...}) {
            if (other == name) return;
            ++chosen_;
        }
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
        return chosen_ == index_of<Policy> ? &std::get<Policy>(policies_) : nullptr;
    }
    template <class Policy>
    [[nodiscard]] const Policy* get_if() const {
        return chosen_ == index_of<Policy> ? &std::get<Policy>(policies_) : nullptr;
    }

    void validate() const {
        visit([](const auto& policy) { detail::validate(policy); });
    }

    void archive(Archive& archive) {
        visit(policies_, chosen_, [&](auto& policy) { detail::archive_settings(archive, policy); });
    }

    /// Calls `call(the chosen policy)`.
    auto visit(const auto& call) const { return visit(policies_, chosen_, call); }

protected:
    /// Calls `call(policy, its workspace)`.
    auto visit(auto& workspace, auto call) const {
        return visit([&]<class Policy>(const Policy& policy) {
            if (workspace.index() != index_of<Policy>)
                workspace.template emplace<index_of<Policy>>();
            return call(policy, *std::get_if<index_of<Policy>>(&workspace));
        });
    }

private:
    std::tuple<Policies...> policies_;
    std::size_t chosen_ = 0;
};

} // namespace virial
