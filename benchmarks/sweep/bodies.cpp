#include "sweep.hpp"

#include <array>
#include <charconv>
#include <filesystem>
#include <vector>

namespace sweep {
namespace {

using namespace virial;
using Record = std::array<double, 10>; // The numbers of a body, and its id.

double plain_pass(const Bodies<3>& all) {
    return seconds([&] {
        simd::Doubles sum(0.0);
        const auto& columns = detail::Motion::columns(all);
        for (std::size_t i = 0; i < all.size(); i += simd::Doubles::size)
            for (int k = 0; k < 3; ++k)
                sum += simd::load(&columns.mass[i]) * simd::load(&columns.position[k][i]) *
                       simd::load(&columns.velocity[k][i]);
        keep(sum);
    });
}

double plain_sort(const Bodies<3>& all) {
    return seconds([&] {
        std::vector<double> distances(all.size());
        for (std::size_t i = 0; i < all.size(); ++i) distances[i] = all.positions()[i].norm();
        std::ranges::sort(distances);
        keep(distances[0]);
    });
}

void model_row(const char* name, const auto& model) {
    row(detail::join("`", name, "`"), "Six normal numbers a body", large, [&](std::size_t count) {
        return Times{seconds([&] { keep(model(count)); }), seconds([&] {
                         Random random{1};
                         std::vector<double> numbers(6 * count);
                         for (double& number : numbers) number = random.normal();
                         keep(numbers[0]);
                     })};
    });
}

void file_row(const char* extension) {
    const bool is_text = std::string_view{extension} == ".csv";
    row(detail::join("Write and read ", extension),
        is_text ? "Two copies, and printing and parsing its numbers" : "Two copies of the file",
        large, [&](std::size_t count) {
            namespace fs = std::filesystem;
            const fs::path path =
                fs::temp_directory_path() / detail::join("virial-sweep", extension);
            const fs::path copy = path.string() + ".copy";
            const Bodies<3>& all = cluster(count);
            Times times{seconds([&] {
                            write_snapshot(path, all);
                            keep(read_snapshot(path));
                        }),
                        2 * seconds([&] {
                            fs::copy_file(path, copy, fs::copy_options::overwrite_existing);
                        })};
            if (is_text)
                times.least +=
                    9 * seconds([&] {
                        std::array<char, 32> text{};
                        for (std::size_t i = 0; i < count; ++i) {
                            double number = all.positions()(i, 0);
                            std::from_chars(
                                text.data(),
                                std::to_chars(text.data(), text.data() + text.size(), number).ptr,
                                number);
                            keep(number);
                        }
                    });
            fs::remove(path);
            fs::remove(copy);
            return times;
        });
}

} // namespace

void bodies() {
    row("`moments`", "An uncompensated pass for each of its four kinds of sum", large,
        [](std::size_t count) {
            const Bodies<3>& all = cluster(count);
            return Times{seconds([&] { keep(moments(all)); }), 4 * plain_pass(all)};
        });
    row("`lagrangian_radii`", "Sorting the distances", large, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        return Times{seconds([&] { keep(lagrangian_radii(all)); }), plain_sort(all)};
    });
    row("`density_profile`", "The same", large, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        return Times{seconds([&] { keep(density_profile(all)); }), plain_sort(all)};
    });
    row("`add`, one by one", "Filling a `std::vector` of `Body`", large, [](std::size_t count) {
        const Body<3> body = cluster(10)[0];
        return Times{seconds([&] {
                         Bodies<3> all;
                         while (all.size() < count) all.add(body);
                         keep(all);
                     }),
                     seconds([&] {
                         std::vector<Body<3>> all;
                         while (all.size() < count) all.push_back(body);
                         keep(all[0]);
                     })};
    });
    row("`remove` one, and `add` one", "The same on a `std::vector` of their numbers", large,
        [](std::size_t count) {
            Bodies<3> all = cluster(count);
            const Body<3> body = all[0];
            std::vector<Record> records(count);
            return Times{seconds([&] {
                             all.remove(all.id(count / 2));
                             all.add(body);
                         }),
                         seconds([&] {
                             records.erase(records.begin() + std::ssize(records) / 2);
                             records.emplace_back();
                             keep(records[0]);
                         })};
        });
    row("Copy, and `remove_if` a third", "The same", large, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        const std::vector<Record> records(count);
        return Times{seconds([&] {
                         keep(Bodies<3>{all}.remove_if([](std::size_t i) { return i % 3 == 0; }));
                     }),
                     seconds([&] {
                         std::vector<Record> copy = records;
                         keep(std::erase_if(copy, [&](const Record& one) {
                             return (&one - copy.data()) % 3 == 0;
                         }));
                         keep(copy[0]);
                     })};
    });
    model_row("plummer_sphere", [](std::size_t count) { return plummer_sphere({count}); });
    model_row("hernquist_sphere", [](std::size_t count) { return hernquist_sphere({count}); });
    model_row("king_sphere", [](std::size_t count) { return king_sphere({count}); });
    model_row("merger", [](std::size_t count) { return merger({.galaxy = {count}}); });
    for (const char* extension : {".csv", ".gadget2", ".tipsy"}) file_row(extension);
}

} // namespace sweep
