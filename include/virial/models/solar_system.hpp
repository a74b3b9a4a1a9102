#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/units.hpp>

#include <array>
#include <string>

namespace virial {

/// The Julian date, in TDB, of `solar_system()`: 2015 March 2, 0h.
inline constexpr double solar_system_epoch = 2457083.5;

/// The Sun and the barycentres of the nine planetary systems, in the ICRF about the solar system's
/// barycentre. States are JPL's DE430, and G M is DE440. Radii are those of the main bodies.
/// Lengths and times are in these `units`, and masses are G M over `G`.
inline Bodies<3> solar_system(double G = 1, const Units& units = units::au_day_solar_mass) {
    require_valid(G, Sign::positive, "G");
    struct Row {
        const char* name;
        double gm;     ///< In au and days, as the state is.
        double radius; ///< In km.
        Vector<3> position;
        Vector<3> velocity;
    };
    const std::array<Row, 10> rows{
        {{"Sun",
          0.00029591220828411956,
          695700,
          {0.0030675702801674976, -0.0004280294786855237, -0.0003413295699135899},
          {3.554427658820084e-06, 5.226380058611881e-06, 2.1666707412297886e-06}},
         {"Mercury",
          4.912500194889319e-11,
          2439.4,
          {-0.20020268901347082, -0.3761652800733651, -0.17998174750258764},
          {0.01961929115610989, -0.008996159457126637, -0.006839801502494759}},
         {"Venus",
          7.243452332644119e-10,
          6051.8,
          {0.42066499281451025, 0.5463158770947297, 0.2192329004819852},
          {-0.016559827999655476, 0.010214801385073613, 0.005643839992160469}},
         {"Earth-Moon",
          8.997011392947348e-10,
          6371.0,
          {-0.9331139502994682, 0.29754742911476023, 0.128838204698033},
          {-0.005915220953264873, -0.014967390215488699, -0.006488647907890708}},
         {"Mars",
          9.549548829725813e-11,
          3389.5,
          {1.2870883489242435, 0.5714655986815477, 0.22730601528184058},
          {-0.00550632135549216, 0.012511893372074239, 0.005887390508344207}},
         {"Jupiter",
          2.8253458252257923e-07,
          69911,
          {-4.041574165598198, 3.16656197658726, 1.4555876044481302},
          {-0.005016759865471531, -0.004971288274034931, -0.002008687879287546}},
         {"Saturn",
          8.45970599337629e-08,
          58232,
          {-5.139735868176578, -7.964995546363224, -3.068673646491615},
          {0.004473253407813198, -0.002605742538595124, -0.0012688923220906892}},
         {"Uranus",
          1.2920265649682401e-08,
          25362,
          {19.241634207293615, 5.106836515119913, 1.9645134855657391},
          {-0.0011036486005775227, 0.003291961044212203, 0.0014574011730884775}},
         {"Neptune",
          1.524357347885194e-08,
          24622,
          {27.602323678892084, -10.549012980711568, -5.004970789346583},
          {0.0012014990994194965, 0.0027047157307441426, 0.001077142095284272}},
         {"Pluto",
          2.1750964648933585e-12,
          1188.3,
          {7.587715251518851, -29.767080998278114, -11.57554074861433},
          {0.0031164846910140195, 0.0004404361880069355, -0.0008015423014148766}}}};
    const double length = si::au / units.length;
    const double speed = length * (units.time / si::day);
    Bodies<3> bodies;
    for (const Row& row : rows)
        bodies.add({.mass = row.gm * length * square(speed) / G,
                    .position = length * row.position,
                    .velocity = speed * row.velocity,
                    .radius = 1e3 * row.radius / units.length,
                    .name = row.name});
    return bodies;
}

} // namespace virial
