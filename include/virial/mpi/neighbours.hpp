#pragma once

#include <virial/mpi/curve.hpp>
#include <virial/mpi/export.hpp>
#include <virial/mpi/regions.hpp>
#include <virial/mpi/team.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/estimate.hpp>
#include <virial/solvers/tree_pass.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The members of some records that start with a `Point`, as a solver's input.
template <int Dim, class Record>
Points<Dim, double> points_in(const std::vector<Record>& records, bool with_mass, bool with_size) {
    Points<Dim, double> points{.count = records.size()};
    if (records.empty()) return points;
    const Point<Dim, double>& first = records[0];
    const auto each = [&](const double& member) {
        return View<const double>{&member, records.size(), sizeof(Record)};
    };
    PerAxis<Dim, View<const double>> axes;
    for (int k = 0; k < Dim; ++k) axes[k] = each(first.position[k]);
    points.position = VectorView<Dim, const double>{axes};
    if (with_mass) points.mass = each(first.mass);
    if (with_size) points.size = each(first.size);
    return points;
}

/// What all ranks agree on for one evaluation.
struct Request {
    bool has_sources;
    bool has_sizes;
    bool at_sources; ///< They want their own field.
    bool with_potential;
};

/// The other ranks, as the halo of a tree solver.
template <int Dim, SofteningPolicy Softening>
class Neighbours final : public Halo<Dim> {
public:
    std::vector<Point<Dim, double>>& imported;

    Neighbours(const Team& team, const Domains<Dim>& domains, const Softening& softening,
               const Request& request, double tolerance, const Executor& executor,
               std::vector<Point<Dim, double>>& store)
        : imported(store), team_(team), domains_(domains), softening_(softening), request_(request),
          tolerance_(tolerance), executor_(executor) {
        this->box = domains.box;
    }

    Points<Dim, double> exchange(const SourceTree<Dim>* sources,
                                 const SortedPoints<Dim>* probes) override {
        imported.clear();
        if (team_.size() == 1) return {};
        if (!is_repeat_) describe(sources, probes);
        std::vector<Region<Dim>> regions;
        const Counts counts = team_.gather(outline_.regions, regions);

        std::vector<std::vector<Point<Dim, double>>> points(team_.size());
        std::vector<std::vector<SentCell<Dim>>> cells(team_.size());
        const double share =
            tolerance_ > 0 ? (Dim == 2 ? 0.15 : 0.08) * Accuracy{tolerance_, Dim}.share(0.4) : 0;
        std::vector<char> failed(team_.size());
        executor_.for_each(sources != nullptr ? team_.size() : 0, [&](std::size_t rank) {
            if (rank == team_.rank()) return;
            const std::span theirs{regions.data() + counts.start[rank],
                                   static_cast<std::size_t>(counts.of[rank])};
            try {
                Export<Dim, Softening>{
                    *sources,     softening_, theirs, share, (std::max)(tolerance_, 1e-16),
                    points[rank], cells[rank]};
            } catch (const std::bad_alloc&) { // A task must not throw.
                failed[rank] = 1;
            }
        });
        if (std::ranges::count(failed, 1) > 0) throw std::bad_alloc{};
        imported = team_.exchange(points);
        for (const SentCell<Dim>& cell : team_.exchange(cells)) cell.unfold(imported);
        require_room(imported.size() + (sources != nullptr ? sources->tree.size() : 0));
        return points_in<Dim>(imported, true, request_.has_sizes);
    }

    /// What was sent rests on estimates of the field. If too many targets turn out far below
    /// theirs, it lowers those, and the evaluation must be repeated. `result(are sources, index)`
    /// is an acceleration.
    bool must_repeat(const auto& result) {
        if (team_.size() == 1) return false;
        using Tally =
            std::array<double, 3>; // All targets, those below their estimate, and those far below.
        Tally tally{};
        std::vector<double> lowest(outline_.regions.size(), 1);
        for (std::size_t r = 0; r < lowest.size(); ++r) {
            const auto [points, places] = outline_.members[r];
            const double estimate = outline_.regions[r].estimate.acceleration;
            // A sample tells the share, and spares a cache miss for each of the rest.
            const std::size_t step = 1 + places.size() / 256;
            for (std::size_t place = places.begin; place < places.end && estimate > 0;
                 place += step) {
                PerAxis<Dim, double> a =
                    result(points->are_sources(), points->tree.point_at(place));
                for (double& part : a.values) part /= estimate;
                const double share2 = is_finite(dot(a, a)) ? dot(a, a) : 1;
                const auto weight = static_cast<double>(step);
                tally = {tally[0] + weight, tally[1] + (share2 < square(0.25) ? weight : 0),
                         tally[2] + (share2 < square(0.025) ? weight : 0)};
                lowest[r] = (std::min)(lowest[r], share2);
            }
        }
        tally = team_.merged(tally, [](Tally& whole, const Tally& part) {
            for (std::size_t k = 0; k < whole.size(); ++k) whole[k] += part[k];
        });
        if (tally[1] <= 4e-3 * tally[0] && tally[2] <= 5e-5 * tally[0]) return false;
        for (std::size_t r = 0; r < lowest.size(); ++r)
            outline_.regions[r].estimate.acceleration *= (std::max)(std::sqrt(lowest[r]), 1e-3);
        return is_repeat_ = true;
    }

private:
    /// Finds the regions here, and estimates their field from a sketch of all ranks' sources.
    void describe(const SourceTree<Dim>* sources, const SortedPoints<Dim>* probes) {
        if (sources != nullptr && request_.at_sources) outline_.add(*sources, domains_);
        if (probes != nullptr) outline_.add(*probes, domains_);
        std::vector<Point<Dim, double>> own;
        std::vector<Point<Dim, double>> all;
        if (sources != nullptr) sketch(*sources, 0, sources->tree.size() / 64, own);
        team_.gather(own, all);

        SourceTree<Dim> coarse;
        const Points<Dim, double> points = points_in<Dim>(all, true, request_.has_sizes);
        coarse.sort(points, points.mass, Survey<Dim>::of(points, executor_).box,
                    tree::Split::octants, executor_);
        measure_cells(coarse, 0, executor_);
        const TreeWalk<Dim, Softening> walk{
            coarse, softening_, request_.with_potential, FloatUse::none, {}};
        for (std::size_t r = 0; r < outline_.regions.size(); ++r) {
            Region<Dim>& region = outline_.regions[r];
            TargetCell<Dim> cell{
                .points = {}, .centre = region.box.middle(), .sizes = region.sizes};
            for (const Interval& side : region.box.axes.values)
                cell.radius = std::hypot(cell.radius, side.width() / 2);
            estimate_at(std::span{&cell, 1}, walk, outline_.members[r].points->are_sources());
            region.estimate = cell.estimate;
        }
    }

    const Team& team_;
    const Domains<Dim>& domains_;
    const Softening& softening_;
    Request request_;
    double tolerance_;
    const Executor& executor_;
    Outline<Dim> outline_;
    bool is_repeat_ = false;
};

} // namespace virial::detail::inline VIRIAL_ISA
