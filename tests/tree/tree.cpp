#include "support/executors.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/tree/groups.hpp>
#include <virial/tree/traverse.hpp>
#include <virial/tree/tree.hpp>
#include <virial/tree/upward.hpp>

#include <cmath>
#include <type_traits>
#include <vector>

using namespace virial;
namespace tree = virial::detail::tree;

namespace {

template <int Dim>
struct Listed {
    const std::vector<PerAxis<Dim, double>>& points;

    PerAxis<Dim, double> operator()(std::size_t i) const { return points[i]; }
    void prefetch(std::size_t /*i*/) const {}
};

} // namespace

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
            std::vector<double> spare(entries.size());
            tree::Sorter{}.sort(entries, spare, test::Backward{});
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
            const auto split = seed % 2 == 0 ? tree::Split::octants : tree::Split::halves;
            built.build(points.size(), Listed<dim>{points}, box, split, test::Backward{});
            for (std::size_t place = 0; place < points.size(); ++place)
                RC_ASSERT(built.coordinates()[1][place] == points[built.point_at(place)][1]);
            const auto nodes = built.nodes();

            for (const tree::Node& node : nodes) {
                Box<dim> inside;
                for (std::size_t place = node.points.begin; place < node.points.end; ++place)
                    inside.include(points[built.point_at(place)]);
                RC_ASSERT(inside.longest_side() <= node.side * (1 + 1e-9));
                RC_ASSERT(node.is_leaf() == (node.points.size() <= built.leaf_size()));
                RC_ASSERT(node.children != 1);
            }

            std::vector<bool> visited(nodes.size());
            tree::upward<4>(built, test::Backward{}, [&](tree::NodeList some) {
                for (const auto i : some) {
                    RC_ASSERT(nodes[i].is_leaf() == nodes[some[0]].is_leaf());
                    for (std::size_t j = 0; j < nodes[i].children; ++j)
                        RC_ASSERT(bool{visited[nodes[i].first_child + j]});
                }
                for (const auto i : some) visited[i] = true;
            });
            RC_ASSERT(visited == std::vector<bool>(nodes.size(), true));

            std::vector<int> covered(points.size());
            const auto cover = [&](tree::Range range) {
                for (std::size_t place = range.begin; place < range.end; ++place)
                    ++covered[built.point_at(place)];
            };
            const auto cover_nodes = [&](tree::NodeList list) {
                for (const auto i : list) cover(nodes[i].points);
            };
            const auto judge = [&](const std::uint32_t* indices, std::size_t /*waiting*/) {
                return simd::generate<simd::Doubles>([&](std::size_t lane) {
                    if (nodes[indices[lane]].is_leaf()) return 1;
                    return indices[lane] > 0 && random.uniform() < 0.1 ? 2 : tree::opened;
                });
            };
            tree::traverse<2>(nodes, nodes.data(), std::array{0U}, 2, judge,
                              [&](const tree::Batch<2>& batch) {
                                  cover_nodes(batch[1]);
                                  cover_nodes(batch[2]);
                              });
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

TEST_CASE("a tree of halves has nearly full leaves") {
    Random random{1};
    std::vector<PerAxis<3, double>> points(20'000);
    Box<3> box;
    for (auto& point : points) {
        for (double& x : point.values) x = square(random.uniform());
        box.include(point);
    }
    tree::Tree<3> built;
    built.build(points.size(), Listed<3>{points}, box, tree::Split::halves, Serial{});
    CHECK(std::ranges::count_if(built.nodes(), &tree::Node::is_leaf) < 20'000 / 15);
}

TEST_SUITE_END();
