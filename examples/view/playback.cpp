#include "scene.hpp"

#include "painter.hpp"
#include "virial/files.hpp"
#include "virial/snapshot_folder.hpp"

#include <virial/io/formats.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace view {
namespace {

using namespace virial;
namespace fs = std::filesystem;

struct Frame {
    fs::path file;
    double time;
};

/// The files of bodies in a folder in the order of their names. Those that its index lists have its
/// times, and any other has its number for a time.
std::vector<Frame> list_snapshots(const fs::path& folder) {
    std::vector<Frame> all;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder})
        if ((entry.path().extension() == ".csv" || format_by_name(entry.path()) != Format::text) &&
            entry.path().filename() != cli::snapshot_index)
            all.push_back({entry.path(), 0});
    // Shorter names first, which puts 9 before 10.
    std::ranges::sort(all, {},
                      [](const Frame& s) { return std::pair{s.file.native().size(), s.file}; });
    for (std::size_t i = 0; i < all.size(); ++i) all[i].time = static_cast<double>(i);

    if (const fs::path index = folder / cli::snapshot_index; fs::exists(index)) {
        all.clear();
        std::istringstream lines{detail::read_file(index)};
        std::string line;
        std::getline(lines, line);
        while (std::getline(lines, line)) {
            if (line.find_first_not_of(" \r") == std::string::npos) continue;
            const char* const time = line.c_str() + line.rfind(',') + 1;
            char* end = nullptr;
            all.push_back({folder / line.substr(0, line.find(',')), std::strtod(time, &end)});
            if (end == time || !fs::exists(all.back().file))
                fail(index.string(), ": '", line,
                     "' does not name a file of the folder and a time");
        }
    }
    if (all.empty()) fail(folder.string(), " holds no snapshots");
    return all;
}

/// Plays ten snapshots a second, over and over, with straight lines between them.
class Playback final : public Scene {
public:
    explicit Playback(const cli::Options& options)
        : snapshots_(list_snapshots(options.input)), columns_(options.columns), now_(load(0)),
          before_(now_), painter_(now_), clock_({.step = 0.1}) {
        start_trails();
    }

    int advance(double seconds) override {
        const int steps = clock_.tick(seconds);
        if (steps == 0) return 0;
        const auto count = static_cast<int>(snapshots_.size());
        const int last = index_;
        index_ = ((last + steps) % count + count) % count;
        index_before_ = std::clamp(index_ - (steps > 0 ? 1 : -1), 0, count - 1);
        before_ = index_before_ == last ? now_ : load(index_before_);
        now_ = load(index_);
        painter_.classify(now_);
        played_ += std::abs(steps) * clock_.settings().step;
        if (index_ != last + steps) start_trails();
        trails_.record(played_, now_);
        return std::abs(steps);
    }

    void paint(const Look& look, Picture& picture) override {
        const double share = clock_.fraction();
        const auto position = [&](std::size_t i) -> Vector<3> {
            const bool was_there = i < before_.size() && before_.id(i) == now_.id(i);
            return was_there ? Vector<3>{(1 - share) * before_.positions()[i] +
                                         share * now_.positions()[i]}
                             : now_.positions()[i];
        };
        trails_.set_lifetime(look.trail_seconds);
        painter_.paint(now_, position, trails_, played_ - (1 - share) * clock_.settings().step,
                       look, picture);
        Status& status = picture.status;
        status.dim = dim_;
        status.time = (1 - share) * snapshot(index_before_).time + share * snapshot(index_).time;
        status.kinetic_energy = moments(now_).kinetic_energy;
    }

    FrameClock& clock() override { return clock_; }
    double change_G(bool /*up*/) override { fail("a recording has no G to change"); }
    void set_method(const cli::Options& /*options*/) override {
        fail("a recording has no solver to change");
    }

private:
    [[nodiscard]] const Frame& snapshot(int index) const {
        return snapshots_[static_cast<std::size_t>(index)];
    }

    Bodies<3> load(int index) {
        Snapshot table = cli::read_bodies(snapshot(index).file, columns_);
        if (table.bodies.empty()) fail(snapshot(index).file.string(), " has no bodies to show");
        dim_ = table.dimension;
        return std::move(table.bodies);
    }

    void start_trails() {
        std::vector<BodyId> ids(painter_.is_few(now_) ? now_.size() : 0);
        for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = now_.id(i);
        trails_.follow({});
        trails_.follow(std::move(ids));
        trails_.record(played_, now_);
    }

    std::vector<Frame> snapshots_;
    std::string columns_;
    int dim_ = 3;
    Bodies<3> now_;
    Bodies<3> before_;
    Painter<3> painter_;
    Trails<3> trails_;
    FrameClock clock_;
    int index_ = 0;
    int index_before_ = 0;
    double played_ = 0;
};

} // namespace

std::unique_ptr<Scene> start_playback(const cli::Options& options) {
    return std::make_unique<Playback>(options);
}

} // namespace view
