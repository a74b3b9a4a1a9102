#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>
#include <virial/io/text_fields.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace cli {

/// A list such as "mass=10,radius=5", which an `archive` function can load. The settings that it
/// does not name stay as they are.
class Pairs {
public:
    Pairs(std::string_view text, std::string option) : option_(std::move(option)) {
        namespace detail = virial::detail;
        for (const detail::TextField& field : detail::split(text, ',')) {
            const std::size_t mark = field.text.find('=');
            const auto value = mark == std::string_view::npos
                                   ? std::nullopt
                                   : detail::parse_number(field.text.substr(mark + 1), false);
            if (!value)
                virial::fail(option_, ": '", field.text, "' is not of the form name=number");
            std::string name{detail::trim(field.text.substr(0, mark))};
            if (name == "disk") name = "disc";
            std::ranges::replace(name, '-', '_');
            if (!values_.emplace(name, *value).second)
                virial::fail(option_, " gives ", name, " twice");
        }
    }

    std::optional<double> take(std::string_view name) {
        (known_ += known_.empty() ? "" : ", ") += name;
        const auto node = values_.extract(std::string{name});
        return node ? std::optional{node.mapped()} : std::nullopt;
    }

    void finish() const {
        if (!values_.empty())
            virial::fail(option_, ": '", values_.begin()->first, "' is not one of ", known_);
    }

    void load(virial::Archivable auto& target) {
        Loader loader{*this};
        target.archive(loader);
        finish();
    }

private:
    class Loader final : public virial::Archive {
    public:
        explicit Loader(Pairs& pairs) : Archive(true), pairs_(pairs) {}
        [[nodiscard]] std::string context() const override { return pairs_.option_ + ": "; }

    private:
        std::size_t begin(std::string_view name, Kind kind, std::size_t count) override {
            value_ = pairs_.take(name);
            is_real_ = kind == Kind::real;
            require(!value_ || is_real_ ||
                        (*value_ == std::round(*value_) && std::abs(*value_) < 0x1p53),
                    name);
            return count;
        }
        void transfer(void* value) override {
            if (value_ && is_real_) *static_cast<double*>(value) = *value_;
            else if (value_)
                *static_cast<std::int64_t*>(value) = static_cast<std::int64_t>(*value_);
        }

        Pairs& pairs_;
        std::optional<double> value_;
        bool is_real_ = true;
    };

    std::string option_;
    std::map<std::string, double> values_;
    std::string known_;
};

} // namespace cli
