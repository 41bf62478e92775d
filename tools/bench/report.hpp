/// \file
/// Results as a table and as JSON.
#pragma once

#include "growth.hpp"
#include "meshes.hpp"
#include "runner.hpp"
#include "site.hpp"

#include <iosfwd>

namespace bench {

[[nodiscard]] std::map<std::string, Phase> phases_by_name();

void print_table(std::ostream& out, const Measurement& measurement);
void print_table(std::ostream& out, const std::vector<MeshResult>& results);

/// One row per workload, phase and method, after a description of the machine and its software.
void write_json(std::ostream& out, const std::vector<Measurement>& measurements);
void write_json(std::ostream& out, const std::vector<Growth>& results);
void write_json(std::ostream& out, const std::vector<MeshResult>& results);

/// The machine, its software with the peers that were built in, and the site.
void write_json(std::ostream& out, const Site& site);

}  // namespace bench
