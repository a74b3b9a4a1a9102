#pragma once

#include "plan.hpp"
#include "report.hpp"

#include <virial/core/error.hpp>
#include <virial/io/file.hpp>

#include <filesystem>
#include <fstream>
#include <string>

namespace cli {

/// A CSV file that is whole after every row, so that it can be watched and outlives a failed run.
/// It goes on from where its ledger stands, and drops any later rows.
class GrowingCsv {
public:
    /// Refuses a file that no longer holds the ledger's rows.
    static void require_intact(const Ledger& ledger) {
        if (ledger.bytes == 0 || !std::filesystem::is_regular_file(ledger.path)) return;
        std::ifstream in = virial::detail::open_file(ledger.path);
        std::string row(ledger.last_row.size(), '\0');
        in.seekg(static_cast<std::streamoff>(ledger.bytes - row.size()));
        in.read(row.data(), static_cast<std::streamsize>(row.size()));
        if (row != ledger.last_row)
            virial::fail(ledger.path, " has changed since the checkpoint; restore it, or move it "
                                      "away to start a new one");
    }

    GrowingCsv(Ledger& ledger, const char* header) : ledger_(ledger) {
        if (ledger.bytes > 0 && !std::filesystem::exists(ledger.path)) {
            note(ledger.path, " is gone, so it starts anew");
            ledger.bytes = 0;
        }
        if (std::filesystem::is_regular_file(ledger.path))
            std::filesystem::resize_file(ledger.path, ledger.bytes);
        out_.open(ledger.path, std::ios::binary | std::ios::app);
        if (ledger.bytes == 0) row(header);
    }

    template <class First, class... Rest>
    void row(const First& first, const Rest&... rest) {
        std::string text = virial::detail::join(first, virial::detail::join(",", rest)..., "\n");
        if (!(out_ << text << std::flush))
            virial::fail("cannot write ", ledger_.path, ": ", virial::detail::last_system_error());
        ledger_.bytes += text.size();
        ledger_.last_row = std::move(text);
    }

private:
    Ledger& ledger_;
    std::ofstream out_;
};

} // namespace cli
