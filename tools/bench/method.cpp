#include "method.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

struct Entry {
    std::string_view name;
    std::unique_ptr<Method> (*make)();
};

constexpr auto entries = std::to_array<Entry>({
    {"raw", make_raw},
    {"raw-early", make_raw_early},
    {"hdf5", make_hdf5_collective},
    {"hdf5-independent", make_hdf5_independent},
    {"hdf5-tuned", make_hdf5_tuned},
    {"hdf5-zfp", make_hdf5_zfp},
    {"cistern", make_cistern_default},
    {"cistern-durable", make_cistern_durable},
    {"unsealed", make_cistern_unsealed},
    {"cistern-mpio", make_cistern_mpio},
    {"cistern-subfiles", make_cistern_subfiles},
    {"cistern-change", make_cistern_change},
    {"cistern-async", make_cistern_async},
    {"cistern-rounded", make_cistern_rounded},
    {"cistern-doubles", make_cistern_doubles},
    {"cistern-store-as", make_cistern_store_as},
    {"classic", make_classic},
#ifdef CISTERN_BENCH_ADIOS2
    {"adios2", make_adios2_default},
    {"adios2-tuned", make_adios2_tuned},
    {"adios2-direct", make_adios2_direct},
#endif
#ifdef CISTERN_BENCH_PNETCDF
    {"pnetcdf", make_pnetcdf_collective},
    {"pnetcdf-independent", make_pnetcdf_independent},
#endif
});

}  // namespace

std::vector<std::string> method_names() {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    return names;
}

std::unique_ptr<Method> make_method(const std::string& name) {
    const auto* const entry = std::ranges::find(entries, name, &Entry::name);
    if (entry == entries.end()) {
        throw std::invalid_argument("there is no method \"" + name + '"');
    }
    return entry->make();
}

}  // namespace bench
