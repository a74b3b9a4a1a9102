#pragma once

// The whole library.

#include <virial/core/units.hpp>
#include <virial/diagnostics/profile.hpp>
#include <virial/events/events.hpp>
#include <virial/force_error.hpp>
#include <virial/forces/fields.hpp>
#include <virial/forces/relativity.hpp>
#include <virial/gravity.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/io/checkpoint.hpp>
#include <virial/io/formats.hpp>
#include <virial/models/disc.hpp>
#include <virial/models/elements.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/hernquist_king.hpp>
#include <virial/models/merger.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/solar_system.hpp>
#include <virial/models/spheres.hpp>
#include <virial/models/star_system.hpp>
#include <virial/realtime/real_time.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/any_solver.hpp>
#include <virial/suggested_step.hpp>
