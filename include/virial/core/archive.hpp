#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace virial {

/// Saves or loads named values. One function, `void archive(Archive&)`, serves both ways.
class Archive {
public:
    /// The numbers are part of the checkpoint format.
    enum class Kind : std::uint8_t { byte = 1, index = 2, integer = 3, single = 4, real = 5 };

    static constexpr std::size_t size_of(Kind kind) {
        return kind == Kind::byte ? 1 : kind == Kind::index || kind == Kind::single ? 4 : 8;
    }

    [[nodiscard]] bool is_loading() const { return loading_; }

    template <class T>
        requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    void operator()(std::string_view name, T& value) {
        auto wide =
            static_cast<std::conditional_t<std::floating_point<T>, double, std::int64_t>>(value);
        require(begin(name, kind_of<decltype(wide)>(), 1) == 1, name);
        transfer(&wide);
        if (loading_) value = static_cast<T>(wide);
    }

    /// A string, a `std::vector` of numbers or a `Column`.
    template <class Sequence>
        requires requires(Sequence& values) { values.resize(values.size()), values.data(); }
    void operator()(std::string_view name, Sequence& values) {
        using T = std::remove_pointer_t<decltype(values.data())>;
        const std::size_t count = begin(name, kind_of<T>(), values.size());
        if (loading_) {
            values.reserve(count);
            expect(values.data());
            values.resize(count);
        }
        transfer(values.data());
    }

    /// The same for a sequence that must be as long as it is now.
    void fixed(std::string_view name, auto& values) {
        const std::size_t count = values.size();
        (*this)(name, values);
        require(values.size() == count, name);
    }

    /// Refuses a loaded value.
    void require(bool is_sound, std::string_view name) const {
        if (!is_sound) fail(context(), "the value of '", name, "' is corrupt or out of range");
    }

    /// How messages start, such as "run.checkpoint: ".
    [[nodiscard]] virtual std::string context() const = 0;

protected:
    explicit Archive(bool loading) : loading_(loading) {}
    ~Archive() = default;

    /// Starts a record of `count` values, and returns how many there are to `transfer`.
    virtual std::size_t begin(std::string_view name, Kind kind, std::size_t count) = 0;
    virtual void transfer(void* values) = 0;
    /// Tells where the values will be loaded, before that memory is touched.
    virtual void expect(void* /*values*/) {}

private:
    template <class T>
        requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    static constexpr Kind kind_of() {
        static_assert(sizeof(T) == 1 || sizeof(T) == 4 || sizeof(T) == 8);
        if (std::floating_point<T>) return sizeof(T) == 4 ? Kind::single : Kind::real;
        return sizeof(T) == 1 ? Kind::byte : sizeof(T) == 4 ? Kind::index : Kind::integer;
    }

    bool loading_;
};

/// Has `archive`, for checkpoints.
template <class T>
concept Archivable = requires(T& value, Archive& archive) { value.archive(archive); };

} // namespace virial
