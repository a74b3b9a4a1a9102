#include "sweep.hpp"

#include <array>
#include <charconv>
#include <filesystem>
#include <span>
#include <vector>

namespace sweep {
namespace {

using namespace virial;
using Arrays = std::array<std::vector<double>, 10>; // The numbers of the bodies, and their ids.

Arrays arrays_of(std::size_t count) {
    Arrays arrays;
    arrays.fill(std::vector<double>(count));
    return arrays;
}

/// Times a call on other bodies each time, since the processor would learn the branches of a few.
double on_fresh_bodies(std::size_t count, const auto& call) {
    if (count >= medium) return seconds([&] { call(cluster(count)); });
    std::vector<Bodies<3>> pieces(medium / count / 4);
    for (std::size_t i = 0; i < pieces.size() * count; ++i)
        pieces[i / count].add(cluster(medium)[i]);
    return seconds([&] {
               for (const Bodies<3>& piece : pieces) call(piece);
           }) /
           static_cast<double>(pieces.size());
}

double plain_pass(const Bodies<3>& all) {
    return seconds([&] {
        simd::Doubles sum(0.0);
        const auto& columns = detail::Motion::columns(all);
        for (std::size_t i = 0; i < all.size(); i += simd::Doubles::size)
            for (int k = 0; k < 3; ++k)
                sum += simd::load(&columns.mass[i]) * simd::load(&columns.position[k][i]) *
                       simd::load(&columns.velocity[k][i]);
        keep(simd::sum_lanes(sum));
    });
}

void profile_row(const char* name, const auto& call) {
    row(name, "Sorting the distances", large, [&](std::size_t count) {
        return Times{on_fresh_bodies(count, [&](const Bodies<3>& all) { keep(call(all)); }),
                     on_fresh_bodies(count, [](const Bodies<3>& all) {
                         std::vector<double> distances(all.size());
                         for (std::size_t i = 0; i < all.size(); ++i)
                             distances[i] = all.positions()[i].norm();
                         std::ranges::sort(distances);
                         keep(distances[0]);
                     })};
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
        is_text ? "Two copies and a rename, and printing and parsing its numbers"
                : "Two copies and a rename",
        large, [&](std::size_t count) {
            namespace fs = std::filesystem;
            const fs::path path =
                fs::temp_directory_path() / detail::join("virial-sweep", extension);
            const fs::path copy = path.string() + ".copy";
            const fs::path partial = path.string() + ".partial";
            const Bodies<3>& all = cluster(count);
            Times times{seconds([&] {
                            write_snapshot(path, all);
                            keep(read_snapshot(path));
                        }),
                        seconds([&] {
                            fs::copy_file(path, partial);
                            fs::rename(partial, copy);
                            fs::copy_file(path, partial);
                            fs::remove(partial);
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
    profile_row("`density_centre`", [](const Bodies<3>& all) { return density_centre(all); });
    profile_row("`lagrangian_radii` about a given centre", [](const Bodies<3>& all) {
        return lagrangian_radii(all, {0.1, 0.5, 0.9}, Vector<3>::Zero());
    });
    profile_row("`density_profile` about a given centre",
                [](const Bodies<3>& all) { return density_profile(all, {}, Vector<3>::Zero()); });
    row("A loop over `positions()[i]`", "The same over bare arrays", large, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        const auto time = [&](const auto& distance) {
            return seconds([&] {
                double sum = 0;
                for (std::size_t i = 0; i < all.size(); ++i) sum += distance(i);
                keep(sum);
            });
        };
        const auto x = detail::pointers(detail::Motion::position(all));
        return Times{time([&](std::size_t i) { return all.positions()[i].norm(); }),
                     time([&](std::size_t i) {
                         return std::sqrt(square(x[0][i]) + square(x[1][i]) + square(x[2][i]));
                     })};
    });
    row("`add`, one by one", "The same on a `std::vector` for each quantity", large,
        [](std::size_t count) {
            const Body<3> body = cluster(10)[0];
            return Times{seconds([&] {
                             Bodies<3> all;
                             while (all.size() < count) all.add(body);
                             keep(all);
                         }),
                         seconds([&] {
                             Arrays all;
                             while (all[0].size() < count)
                                 for (auto& array : std::span{all}.first(9))
                                     array.push_back(body.mass);
                             keep(all);
                         })};
        });
    row("`remove` one, and `add` one", "The same", large, [](std::size_t count) {
        Bodies<3> all = cluster(count);
        const Body<3> body = all[0];
        Arrays arrays = arrays_of(count);
        return Times{seconds([&] {
                         all.remove(all.id(count / 2));
                         all.add(body);
                     }),
                     seconds([&] {
                         for (auto& array : arrays) {
                             array.erase(array.begin() + std::ssize(array) / 2);
                             array.push_back(body.mass);
                         }
                         keep(arrays);
                     })};
    });
    row("Copy, and `remove_if` a third", "The same", large, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        const Arrays arrays = arrays_of(count);
        return Times{seconds([&] {
                         keep(Bodies<3>{all}.remove_if([](std::size_t i) { return i % 3 == 0; }));
                     }),
                     seconds([&] {
                         Arrays copy = arrays;
                         for (auto& array : copy) {
                             std::size_t kept = 0;
                             for (std::size_t i = 1; i + 1 < count; i += 3) {
                                 array[kept++] = array[i];
                                 array[kept++] = array[i + 1];
                             }
                             array.resize(kept);
                         }
                         keep(copy);
                     })};
    });
    model_row("plummer_sphere", [](std::size_t count) { return plummer_sphere({count}); });
    model_row("hernquist_sphere", [](std::size_t count) { return hernquist_sphere({count}); });
    model_row("king_sphere", [](std::size_t count) { return king_sphere({count}); });
    model_row("merger", [](std::size_t count) { return merger({.galaxy = {count}}); });
    for (const char* extension : {".csv", ".gadget2", ".tipsy"}) file_row(extension);
}

} // namespace sweep
