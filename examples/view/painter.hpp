#pragma once

#include "palette.hpp"
#include "picture.hpp"

#include <virial/diagnostics/moments.hpp>
#include <virial/realtime/trails.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/sorted_points.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace view {

/// Up to this many bodies are spheres with trails. More are sprites.
inline constexpr std::size_t few_bodies = 200;

/// The distances of the bodies from their centre of mass, each with the body's mass, nearest first.
template <int Dim>
std::vector<std::pair<double, double>> by_distance(const virial::Bodies<Dim>& bodies) {
    const virial::Vector<Dim> centre = virial::moments(bodies).centre_of_mass;
    std::vector<std::pair<double, double>> all(bodies.size());
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = {(bodies.positions()[i] - centre).norm(), bodies.masses()[i]};
    std::ranges::sort(all);
    return all;
}

/// Turns bodies in any units into shapes. The first state that it sees sets the scale.
template <int Dim>
class Painter {
public:
    using Point = virial::Vector<Dim>;

    explicit Painter(const virial::Bodies<Dim>& bodies)
        : origin_(virial::moments(bodies).centre_of_mass) {
        if (bodies.empty()) virial::fail("there are no bodies to show");
        const auto distances = by_distance(bodies);
        const double reach = is_few(bodies) ? 1.15 * distances.back().first
                                            : 1.3 * distances[bodies.size() * 85 / 100].first;
        scale_ = reach > 0 ? 1 / reach : 1;
        classify(bodies);
    }

    [[nodiscard]] static bool is_few(const virial::Bodies<Dim>& bodies) {
        return bodies.size() <= few_bodies;
    }

    [[nodiscard]] Vec place(const Point& x) const {
        const Point offset = ((x - origin_) * scale_).cwiseMax(-1e6).cwiseMin(1e6);
        return Eigen::Vector3d{offset[0], offset[1], Dim == 3 ? offset[Dim - 1] : 0}.cast<float>();
    }
    [[nodiscard]] float length(double x) const { return static_cast<float>(x * scale_); }

    /// Where bodies have no components, the rank of the mass stands in, from the heaviest.
    void classify(const virial::Bodies<Dim>& bodies) {
        const auto mass = bodies.masses();
        std::map<double, std::size_t, std::greater<>> ranks;
        heaviest_ = bodies.heaviest();
        for (std::size_t i = 0; i < mass.size() && ranks.size() <= most_components; ++i)
            ranks[mass[i]];
        std::size_t next = ranks.size() == 1 ? 1 : 0;
        for (auto& [value, rank] : ranks) rank = next++;
        total_mass_ = virial::total_mass(bodies);
        components_.resize(mass.size());
        for (std::size_t i = 0; i < mass.size(); ++i)
            components_[i] = static_cast<std::uint8_t>(
                is_few(bodies)                 ? (i == heaviest_ ? 0 : i + (i < heaviest_ ? 1 : 0))
                : !bodies.components().empty() ? palette_of(bodies.component(i))
                : ranks.size() <= most_components
                    ? ranks[mass[i]]
                    // A spread of masses, by decades.
                    : static_cast<std::size_t>(
                          std::min(7.0, std::log10(mass[heaviest_] / mass[i]))));
    }

    /// `position(index)` says where to draw each body, and `now` is the time of the trails.
    void paint(const virial::Bodies<Dim>& bodies, const auto& position,
               const virial::Trails<Dim>& trails, double now, const Look& look, Picture& picture) {
        picture.spheres.clear();
        picture.sprites.clear();
        picture.rings.clear();
        const auto v = bodies.velocities();
        double speed2 = 0;
        for (std::size_t i = 0; i < bodies.size(); ++i) speed2 += v[i].squaredNorm();
        const double per_speed =
            speed2 > 0 ? std::sqrt(static_cast<double>(bodies.size()) / speed2) : 0;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const Vec at = place(position(i));
            if (is_few(bodies) || bodies.masses()[i] > total_mass_ / 20)
                picture.spheres.push_back(sphere(bodies, i, at));
            else
                picture.sprites.push_back(
                    {at, 0,
                     look.by_speed ? colour_of_speed(static_cast<float>(v[i].norm() * per_speed))
                                   : colour_of_component(components_[i]),
                     0});
        }
        picture.light = place(position(heaviest_));
        picture.followed.reset();
        if (const auto i = static_cast<std::size_t>(look.follow); i < bodies.size())
            picture.followed = place(position(i));
        paint_trails(bodies, trails, now, picture);
        picture.cells.clear();
        if (look.cells) paint_cells(bodies, picture);
        picture.status.bodies = bodies.size();
        picture.status.dim = Dim;
    }

    [[nodiscard]] Vec colour(std::size_t index) const {
        return colour_of_component(components_[index]);
    }

private:
    /// A blue disc and a gold bulge, in a violet halo.
    static std::size_t palette_of(virial::Component component) {
        return std::array<std::size_t, 6>{
            3, 4, 1, 0, 5, 2}[static_cast<std::size_t>(component) % 6];
    }

    static constexpr std::size_t most_components = 8;
    static constexpr std::size_t most_cells = 1500;

    [[nodiscard]] Disc sphere(const virial::Bodies<Dim>& bodies, std::size_t i,
                              const Vec& at) const {
        const double most = bodies.masses()[heaviest_];
        const auto share = static_cast<float>(most > 0 ? bodies.masses()[i] / most : 0);
        const float own = bodies.radii().empty() ? 0 : length(bodies.radii()[i]);
        // Bodies that are too small to see get a size from their mass.
        const float by_mass =
            (is_few(bodies) ? 0.12F / std::sqrt(static_cast<float>(bodies.size()) + 1) : 0.028F) *
            std::cbrt(share);
        return {at, own > 0.01F ? own : -std::max(by_mass, bodies.size() < 20 ? 0.022F : 0.008F),
                colour(i), share > 0.3F ? 1.0F : 0.0F};
    }

    void paint_trails(const virial::Bodies<Dim>& bodies, const virial::Trails<Dim>& trails,
                      double now, Picture& picture) {
        picture.ribbons.clear();
        picture.ribbon_starts.clear();
        picture.ribbon_counts.clear();
        for (std::size_t trail = 0; is_few(bodies) && trail < trails.bodies().size(); ++trail) {
            if (!bodies.contains(trails.bodies()[trail])) continue;
            const Disc& head = picture.spheres[bodies.index_of(trails.bodies()[trail])];
            path_.assign(1, {head.centre, 1});
            trails.for_each_point(trail, now, [&](const Point& x, double fade) {
                if ((place(x) - path_.back().first).norm() > 1e-3F)
                    path_.emplace_back(place(x), static_cast<float>(fade));
            });
            picture.ribbon_starts.push_back(static_cast<int>(picture.ribbons.size()));
            picture.ribbon_counts.push_back(2 * static_cast<int>(path_.size()));
            for (std::size_t j = 0; j < path_.size(); ++j) {
                const auto& [at, fade] = path_[j];
                const Vec tangent = path_[std::min(j + 1, path_.size() - 1)].first -
                                    path_[j == 0 ? 0 : j - 1].first;
                const float width =
                    std::min(0.6F * std::abs(head.radius), 0.018F) * (0.15F + 0.85F * fade);
                for (const float side : {-width, width})
                    picture.ribbons.push_back({at, side, head.colour * fade * fade, tangent});
            }
        }
    }

    /// The largest cells of the solvers' tree.
    void paint_cells(const virial::Bodies<Dim>& bodies, Picture& picture) {
        namespace detail = virial::detail;
        const virial::Points<Dim, double> points{.position = bodies.positions(),
                                                 .count = bodies.size()};
        sorted_.sort(points, {}, detail::Survey<Dim>::of(points, {}).box,
                     detail::tree::Split::halves, {});
        const auto nodes = sorted_.tree.nodes();
        const std::size_t fine =
            std::max<std::size_t>(sorted_.tree.leaf_size(), 2 * bodies.size() / most_cells);
        const auto visit = [&](const auto& self, const detail::tree::Node& node) -> void {
            for (std::size_t j = 0; node.points.size() > fine && j < node.children; ++j)
                self(self, nodes[node.first_child + j]);
            if (node.points.size() > fine) return;
            const virial::Box<Dim> box =
                detail::tree::bounds(sorted_.tree.coordinates(), node.points);
            Point low;
            Point high;
            for (int k = 0; k < Dim; ++k) {
                low[k] = box.axes[k].low;
                high[k] = box.axes[k].high;
            }
            picture.cells.push_back({place(low), place(high)});
        };
        visit(visit, nodes[0]);
    }

    Point origin_;
    double scale_ = 1;
    double total_mass_ = 0;
    std::size_t heaviest_ = 0;
    std::vector<std::uint8_t> components_;
    std::vector<std::pair<Vec, float>> path_;
    virial::detail::SortedPoints<Dim> sorted_;
};

} // namespace view
