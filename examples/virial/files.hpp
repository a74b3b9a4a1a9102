#pragma once

// The library's formats, with HDF5 where the program was built with it.

#include <virial/io/snapshot.hpp>

#include <filesystem>
#include <string>

namespace cli {

virial::Snapshot read_bodies(const std::filesystem::path& path, const std::string& columns = {});

/// `options.format` must be set.
void write_bodies(const std::filesystem::path& path, const virial::Bodies<3>& bodies, int dim,
                  const virial::WriteOptions& options);

/// The format of this name, or without one that of the path's extension.
virial::Format choose_format(const std::string& name, const std::filesystem::path& path);
const char* extension_of(virial::Format format);

/// Says what of the bodies and of G a format cannot hold.
void note_losses(virial::Format format, const virial::Bodies<3>& bodies, double G);

/// Refuses at once an output that could not be written at the end.
void require_writable(const std::string& path);

bool same_file(const std::string& a, const std::string& b);

} // namespace cli
