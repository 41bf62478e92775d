/// \file
/// The tables of all options. A line here makes a field of `Options` or `DatasetOptions` a key in
/// JSON, TOML and `CISTERN_OPTIONS`, has its value checked, and sends it to the other ranks.
#pragma once

#include "write/config/number_values.hpp"
#include "write/config/values.hpp"

#include <tuple>

namespace cistern::config {

/// Who may set an option. Only the program may set one that deletes output or changes values.
enum class SetBy : std::uint8_t { anyone, program };

template <class Owner, class T, class Values>
struct Option {
    constexpr Option(std::string_view name, std::optional<T> Owner::*member, Values allowed,
                     SetBy setter = SetBy::anyone)
        : key(name), field(member), values(allowed), set_by(setter) {}

    std::string_view key;
    std::optional<T> Owner::*field;
    Values values;  ///< One of the classes in `values.hpp`.
    SetBy set_by;
};

/// All but `info`, which is each rank's own, `clock`, and the rules in `datasets`.
inline constexpr std::tuple collector_options{
    Option("engine", &Options::engine, EngineValues()),
    Option("compression", &Options::compression, CompressionValues()),
    Option("checksum", &Options::checksum, Booleans()),
    Option("seal", &Options::seal, Booleans()),
    Option("durable", &Options::durable, Booleans()),
    Option("keep_last", &Options::keep_last, Counts{1}, SetBy::program),
    Option("keep_every", &Options::keep_every, Counts{1}),
    Option("max_open_files", &Options::max_open_files, Counts{1}),
    Option("chunks", &Options::chunks, ChunkValues()),
    Option("collective", &Options::collective, Booleans()),
    Option("max_async_bytes", &Options::max_async_bytes, Counts{0}),
    Option("stripe_bytes", &Options::stripe_bytes, Counts{1}),
    Option("writers_per_node", &Options::writers_per_node, Counts{1}),
    Option("subfiles", &Options::subfiles, SubfileValues()),
    Option("threads", &Options::threads, Counts{1}),
};

/// The keys of a rule. At the top of a document, they hold for all datasets.
inline constexpr std::tuple dataset_options{
    Option("chunks", &DatasetOptions::chunks, ChunkValues()),
    Option("compression", &DatasetOptions::compression, CompressionValues()),
    Option("resizable", &DatasetOptions::resizable, Booleans()),
    Option("store_as", &DatasetOptions::store_as, TypeNames(), SetBy::program),
    Option("tolerance", &DatasetOptions::tolerance, Tolerances(), SetBy::program),
    Option("significant_bits", &DatasetOptions::significant_bits, BitCounts(), SetBy::program),
    Option("fill", &DatasetOptions::fill, FillValues(), SetBy::program),
};

/// Calls `visit` with each `Option` of a table.
template <class Table, class Visit>
void for_each_option(const Table& table, Visit visit) {
    std::apply([&](const auto&... option) { (visit(option), ...); }, table);
}

}  // namespace cistern::config
