// A target for libFuzzer. Every reader must return, or throw virial::Error.
#include <virial/io/formats.hpp>

#include <virial/forces/fields.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/io/hdf5.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/any_solver.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

using namespace virial;

/// It loads the settings of `Automatic`, and spares compiling the trees.
struct AsAutomatic : Direct {
    static constexpr std::string_view name = Automatic::name;
    double tolerance = 0;

    void archive(Archive& archive) { archive("tolerance", tolerance); }
};

/// Mends a checkpoint's checksums, which would otherwise hide all that follows them.
void reseal(std::string& bytes) {
    std::uint64_t sum = detail::checkpoint_version;
    for (std::size_t at = 12; at < bytes.size();) {
        const std::size_t values = at + 10 + static_cast<unsigned char>(bytes[at]);
        if (values > bytes.size()) return;
        const auto count = detail::decode<std::uint64_t>(&bytes[values - 8], std::endian::little);
        const std::size_t size =
            count * Archive::size_of(static_cast<Archive::Kind>(bytes[values - 9]));
        if (count > bytes.size() || values + size + 8 > bytes.size()) return;
        sum = detail::checksum({&bytes[values], size},
                               detail::checksum({&bytes[at], values - at}, sum));
        detail::encode(&bytes[values + size], sum, std::endian::little);
        at = values + size + 8;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto path =
        std::filesystem::temp_directory_path() / detail::join("virial-fuzz-", getpid());
    std::string bytes{reinterpret_cast<const char*>(data), size};
    if (bytes.starts_with(detail::checkpoint_magic)) reseal(bytes);
    std::ofstream{path, std::ios::binary} << bytes;
    try {
        const Format format = format_by_content(path);
        const Snapshot file = format == Format::hdf5 ? read_hdf5(path) : read_snapshot(path);
        for (std::size_t i = 0; i < file.bodies.size(); ++i)
            if (file.bodies.index_of(file.bodies.id(i)) != i ||
                !file.bodies[i].position.allFinite())
                std::abort();
        if (format == Format::checkpoint) {
            auto sim = load_checkpoint<
                Simulation<3, AsAutomatic, IntegratorChoice<Verlet, GaussRadau, WisdomHolman>>>(
                path, Nfw{});
            sim.advance_to(sim.time() + 8, 2, [](const auto& /*sim*/) { return false; });
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    }
    std::filesystem::remove(path);
    return 0;
}
