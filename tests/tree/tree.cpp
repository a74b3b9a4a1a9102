#include "support/executors.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/tree/groups.hpp>
#include <virial/tree/traverse.hpp>
#include <virial/tree/tree.hpp>

#include <cmath>
#include <type_traits>
#include <vector>

using namespace virial;
namespace tree = virial::detail::tree;

TEST_SUITE_BEGIN("tree");

TEST_CASE("property: the radix sort agrees with std::sort") {
    test::check_property(
        [](std::uint32_t seed) {
            Random random{seed};
            std::vector<tree::Entry> entries(seed % 100'000);
            for (std::size_t i = 0; i < entries.size(); ++i)
                entries[i] = random.bits() >> (31 + seed % 30) << tree::index_bits | i;
            auto expected = entries;
            std::ranges::sort(expected);
            tree::Sorter{}.sort(entries, test::Backward{});
            RC_ASSERT(entries == expected);
        },
        25);
}

TEST_CASE_TEMPLATE("property: cells, groups and walks each cover every point once", D,
                   std::integral_constant<int, 2>, std::integral_constant<int, 3>) {
    constexpr int dim = D::value;
    test::check_property(
        [](std::uint32_t seed) {
            Random random{seed};
            const double decades = *rc::gen::element(0.0, 8.0, 290.0);
            std::vector<PerAxis<dim, double>> points(1 + seed % 6000);
            Box<dim> box;
            for (auto& point : points) {
                const double scale =
                    random.uniform() < 0.2 ? 0 : std::pow(10, -decades * random.uniform());
                for (int k = 0; k < dim; ++k) point[k] = scale * random.uniform();
                box.include(point);
            }
            tree::Tree<dim> built;
            built.build(
                points.size(), [&](std::size_t i) { return points[i]; }, box,
                {8, seed % 2 == 0 ? tree::Split::octants : tree::Split::halves}, test::Backward{});
            const auto nodes = built.nodes();

            for (const tree::Node& node : nodes) {
                Box<dim> inside;
                for (std::size_t place = node.points.begin; place < node.points.end; ++place)
                    inside.include(points[built.point_at(place)]);
                RC_ASSERT(inside.longest_side() <= node.side * (1 + 1e-9));
                RC_ASSERT((node.is_leaf() ? node.points.size() <= 8 : node.children >= 2));
            }

            std::vector<int> covered(points.size());
            const auto cover = [&](tree::Range range) {
                for (std::size_t place = range.begin; place < range.end; ++place)
                    ++covered[built.point_at(place)];
            };
            const auto cover_nodes = [&](tree::NodeList list) {
                for (const auto i : list) cover(nodes[i].points);
            };
            tree::traverse(
                nodes, tree::root, [&](std::uint32_t i) { return i > 0 && random.uniform() < 0.1; },
                cover_nodes, cover_nodes);
            std::vector<tree::Range> groups;
            tree::find_groups(nodes, 32, groups);
            for (const tree::Range group : groups) {
                RC_ASSERT(group.size() <= 32U);
                cover(group);
            }
            RC_ASSERT(covered == std::vector<int>(points.size(), 2));
        },
        40);
}

TEST_SUITE_END();
