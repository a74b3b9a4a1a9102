#pragma once

// The cells and bodies that another rank needs.

#include <virial/mpi/regions.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/candidates.hpp>
#include <virial/solvers/source_tree.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

template <int Dim>
struct SentCell {
    Point<Dim, double> monopole;
    Symmetric<Dim, double> spread;

    /// Appends points with the same mass, centre and spread: an opposite pair for each column of
    /// the spread's Cholesky factor. So the tree solvers need no other kind of source.
    void unfold(std::vector<Point<Dim, double>>& points) const {
        Symmetric<Dim, double> left = spread;
        const double trace = spread.trace();
        PerAxis<Dim, PerAxis<Dim, double>> columns{};
        PerAxis<Dim, double> weights{};
        double total = 0;
        int count = 0;
        for (; count < Dim; ++count) {
            int pivot = 0;
            for (int k = 1; k < Dim; ++k) pivot = left(k, k) > left(pivot, pivot) ? k : pivot;
            if (!(left(pivot, pivot) > 1e-14 * trace)) break;
            PerAxis<Dim, double>& column = columns[count];
            for (int k = 0; k < Dim; ++k)
                column[k] = left(k, pivot) / std::sqrt(left(pivot, pivot));
            for (int a = 0; a < Dim; ++a)
                for (int b = 0; b <= a; ++b) left(a, b) -= column[a] * column[b];
            // These masses put the points at about the root mean square radius.
            total += weights[count] = (std::max)(dot(column, column) / trace, 0.01);
        }
        if (count == 0) points.push_back(monopole);
        for (int j = 0; j < 2 * count; ++j) {
            const double share = weights[j / 2] / total;
            Point<Dim, double>& point = points.emplace_back(monopole);
            point.mass *= share / 2;
            for (int k = 0; k < Dim; ++k)
                point.position[k] += (j % 2 == 0 ? 1 : -1) * columns[j / 2][k] / std::sqrt(share);
        }
    }
};

/// Walks a tree for the regions of one other rank. A cell is sent whole if all of them accept it.
template <int Dim, SofteningPolicy Softening>
class Export {
public:
    /// Each cell may have an error of this `share` of a region's field.
    Export(const SourceTree<Dim>& sources, const Softening& softening,
           std::span<const Region<Dim>> regions, double share, double tolerance,
           std::vector<Point<Dim, double>>& points, std::vector<SentCell<Dim>>& cells)
        : sources_(sources), law_{softening}, regions_(regions), points_(points), cells_(cells) {
        for (const Region<Dim>& region : regions) {
            active_.push_back(static_cast<std::uint32_t>(openings_.size()));
            openings_.push_back(
                ByError::around(region.box.middle(), region.estimate, share, tolerance));
        }
        if (!regions.empty()) visit(0, 0);
    }

private:
    struct Candidate {
        const SourceCell<Dim, double>& cell;
        const PairLaw<Softening>& law;
        const CellSizes* cell_sizes;

        [[nodiscard]] bool have_sizes() const {
            return PairLaw<Softening>::reads_size && cell_sizes != nullptr;
        }
        [[nodiscard]] std::array<double, 2> sizes() const {
            return {cell_sizes->range.low, cell_sizes->range.high};
        }
    };

    /// The regions in `active_` from `first` on have a say.
    void visit(std::size_t i, std::size_t first) {
        const tree::Node& node = sources_.tree.nodes()[i];
        const Candidate candidate{sources_.cells[i], law_,
                                  sources_.sizes.empty() ? nullptr : &sources_.cell_sizes[i]};
        const std::size_t end = active_.size();
        Acceptance<double> all{true, true};
        for (std::size_t j = first; j < end; ++j) {
            const std::uint32_t r = active_[j];
            const double d2 = distance2(regions_[r].box, candidate.cell.centre);
            const Acceptance<double> one = openings_[r].accepts(candidate, d2, regions_[r].sizes);
            all = {all.quadrupole && one.quadrupole, all.monopole && one.monopole};
            // One that takes the monopole from afar will take that of any part.
            if (!one.quadrupole || !one.monopole || 9 * square(candidate.cell.radius) > d2)
                active_.push_back(r);
        }
        if (all.quadrupole && all.monopole) points_.push_back(sources_.monopole(i));
        else if (all.quadrupole && node.points.size() > 2 * Dim)
            cells_.push_back({sources_.monopole(i), sources_.shapes[i].spread});
        else if (node.is_leaf())
            for (std::size_t place = node.points.begin; place < node.points.end; ++place)
                points_.push_back(sources_.source(place));
        else
            for (std::size_t j = 0; j < node.children; ++j) visit(node.first_child + j, end);
        active_.resize(end);
    }

    const SourceTree<Dim>& sources_;
    PairLaw<Softening> law_;
    std::span<const Region<Dim>> regions_;
    std::vector<ByError> openings_;
    std::vector<std::uint32_t> active_;
    std::vector<Point<Dim, double>>& points_;
    std::vector<SentCell<Dim>>& cells_;
};

} // namespace virial::detail::inline VIRIAL_ISA
