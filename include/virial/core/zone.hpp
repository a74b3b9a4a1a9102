#pragma once

/// Opens a profiling zone that lasts until the end of the scope. `name` is a string literal: "tree
/// build", "forces", "integration" or "trails". Define it alike in every source file, before any
/// header of the library. For Tracy that is `#define VIRIAL_ZONE(name) ZoneScopedN(name)`.
#if !defined(VIRIAL_ZONE)
#define VIRIAL_ZONE(name) static_cast<void>(0)
#endif
