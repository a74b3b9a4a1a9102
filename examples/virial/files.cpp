#include "files.hpp"

#include "report.hpp"
#include "team.hpp"

#include <virial/io/formats.hpp>

#if defined(VIRIAL_WITH_HDF5)
#include <virial/io/hdf5.hpp>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace cli {

using virial::Format;

namespace {

/// In the order of `Format`.
constexpr std::array<std::string_view, 5> format_names{"csv", "gadget1", "gadget2", "tipsy",
                                                       "hdf5"};

void start_hdf5([[maybe_unused]] const std::filesystem::path& path) {
#if defined(VIRIAL_WITH_HDF5)
    // After a failure to write or read, HDF5's own cleanup at exit can crash.
    H5dont_atexit();
#else
    virial::fail(path.string(), ": this program was built without HDF5");
#endif
}

/// A corrupt file can crash the HDF5 library. While this lives, that ends the program with a
/// refusal.
class CrashGuard {
public:
    CrashGuard() {
        for (const int signal : signals) std::signal(signal, refuse);
    }
    CrashGuard(const CrashGuard&) = delete;
    CrashGuard& operator=(const CrashGuard&) = delete;
    ~CrashGuard() {
        for (const int signal : signals) std::signal(signal, SIG_DFL);
    }

private:
    static constexpr std::array signals{SIGSEGV, SIGFPE, SIGABRT};

    static void refuse(int /*signal*/) {
        std::fputs("virial: the input is corrupt: the HDF5 library crashed on it\n", stderr);
        std::_Exit(1);
    }
};

} // namespace

virial::Snapshot read_bodies(const std::filesystem::path& path, const std::string& columns) {
    if (virial::format_by_content(path) == Format::hdf5) {
        start_hdf5(path);
        const CrashGuard guard;
#if defined(VIRIAL_WITH_HDF5)
        return virial::read_hdf5(path);
#endif
    }
    return virial::read_snapshot(path, {columns});
}

void write_bodies(const std::filesystem::path& path, const virial::Bodies<3>& bodies, int dim,
                  const virial::WriteOptions& options) {
    const auto write = [&](const auto& own) {
#if defined(VIRIAL_WITH_HDF5)
        if (options.format == Format::hdf5) return virial::write_hdf5(path, own, options);
#endif
        virial::write_snapshot(path, own, options);
    };
    if (dim == 2) write(virial::with_dimension<2>(bodies));
    else write(bodies);
}

Format choose_format(const std::string& name, const std::filesystem::path& path) {
    const Format format =
        name.empty()
            ? virial::format_by_name(path)
            : static_cast<Format>(std::ranges::find(format_names, name) - format_names.begin());
    if (format == Format::hdf5) start_hdf5(path);
    for (const char* other : {".json", ".npy", ".npz", ".xlsx", ".fits"})
        if (name.empty() && path.extension() == other)
            virial::fail("cannot write ", path.string(),
                         ": the formats are .csv, .gadget, .gadget2, .tipsy and .hdf5");
    return format;
}

const char* extension_of(Format format) {
    return std::array{".csv", ".gadget", ".gadget2", ".tipsy", ".hdf5"}.at(
        static_cast<std::size_t>(format));
}

void note_losses(Format format, const virial::Bodies<3>& bodies, double G) {
    std::string lost;
    const auto loses = [&](bool condition, const char* what) {
        if (condition) (lost += lost.empty() ? "" : ", ") += what;
    };
    loses(format != Format::text && bodies.has_names(), "names");
    loses(format != Format::text && !bodies.radii().empty(), "radii");
    loses(format == Format::gadget1 && !bodies.softenings().empty(),
          "softening lengths (gadget2 does)");
    loses(format == Format::tipsy, "ids, double precision, the difference of disc and bulge");
    const bool loses_G = (format == Format::text || format == Format::tipsy) && G != 1;
    loses(loses_G, "G");
    if (!lost.empty())
        note(format_names.at(static_cast<std::size_t>(format)), " does not hold ", lost,
             loses_G ? virial::detail::join("; read the file with --G ", G) : "");
}

void require_writable(const std::string& path) {
    if (team::leads() && !path.empty() && !std::filesystem::is_other(path))
        const virial::FileReplacement trial{path};
}

bool same_file(const std::string& a, const std::string& b) {
    namespace fs = std::filesystem;
    return !a.empty() && !b.empty() && !fs::is_other(a) &&
           fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

} // namespace cli
