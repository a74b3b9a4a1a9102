#include <virial/core/random.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/distribute.hpp>
#include <virial/simd/transpose.hpp>

#include <doctest/doctest.h>

#include <array>
#include <numeric>
#include <vector>

using namespace virial;

TEST_SUITE_BEGIN("simd");

TEST_CASE_TEMPLATE("sums and maxima across lanes", Real, float, double) {
    using Pack = simd::Pack<Real>;
    const Pack numbers = simd::lane_numbers<Real>();
    constexpr std::size_t total = Pack::size * (Pack::size - 1) / 2;
    CHECK(simd::sum_lanes(numbers) == static_cast<Real>(total));
    const auto sums = simd::lanes(simd::sum_each<Pack>(
        Pack::size - 1, [&](std::size_t i) { return Pack(static_cast<Real>(i + 1)) * numbers; }));
    for (std::size_t i = 0; i < Pack::size; ++i)
        CHECK(sums[i] == static_cast<Real>((i + 1) % Pack::size * total));

    const auto maxima = simd::maxima_of(std::array{numbers, -numbers, Pack(Real{-3})});
    CHECK(maxima[0] == static_cast<Real>(Pack::size - 1));
    CHECK(maxima[1] == 0);
    CHECK(maxima[2] == -3);
}

TEST_CASE_TEMPLATE("rows turn into lanes and back", Real, float, double) {
    using Pack = simd::Pack<Real>;
    constexpr std::size_t count = 2 * Pack::size;
    std::vector<Real> rows(Pack::size * count);
    std::iota(rows.begin(), rows.end(), Real{0});
    std::array<Pack, count> columns;
    simd::gather<count>(columns.data(), [&](std::size_t i) { return &rows[i * count]; });
    for (std::size_t n = 0; n < rows.size(); ++n)
        CHECK(simd::lane(columns[n % count], n / count) == rows[n]);

    std::vector<Real> back(rows.size());
    simd::scatter(columns.data(), count, [&](std::size_t i) { return &back[i * count]; });
    CHECK(back == rows);
}

TEST_CASE("widening undoes narrowing") {
    const auto part = [](std::size_t p) {
        return simd::lane_numbers<double>() +
               simd::constant<simd::Doubles>(100.0 * static_cast<double>(p));
    };
    const auto floats = simd::narrow<simd::Pack<float>>(part);
    for (std::size_t p = 0; p < 2; ++p)
        CHECK(simd::lanes(simd::widen(floats, p)) == simd::lanes(part(p)));
}

TEST_CASE("items reach the lists of their keys, in order") {
    Random random{1};
    for (std::size_t count = 0; count < 40; ++count) {
        std::vector<std::uint32_t> items(count + simd::overrun);
        std::vector<double> keys(items.size());
        std::array<std::vector<std::uint32_t>, 3> expected;
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::size_t key = random.bits() % 3;
            keys[i] = static_cast<double>(key);
            expected[key].push_back(items[i] = i + 1);
        }
        std::array lists{items, items, items};
        std::array ends{lists[0].data(), lists[1].data(), lists[2].data()};
        simd::distribute(items.data(), keys.data(), count, ends);
        for (std::size_t key = 0; key < 3; ++key)
            CHECK(std::vector(lists[key].data(), ends[key]) == expected[key]);
    }
}

TEST_SUITE_END();
