#pragma once

// The whole library.

#include <virial/core/units.hpp>
#include <virial/force_error.hpp>
#include <virial/gravity.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/io/read_text.hpp>
#include <virial/io/write_text.hpp>
#include <virial/models/disc.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>
#include <virial/models/star_system.hpp>
#include <virial/realtime/real_time.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/any_solver.hpp>
