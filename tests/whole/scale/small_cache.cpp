#include "whole/scale/small_cache.hpp"

#include <dlfcn.h>
#include <hdf5.h>

namespace {

bool is_small = false;
int times_shrunk = 0;

}  // namespace

// From HDF5 1.14 on, the settings are passed as const.
template <class Settings>
Settings* settings_parameter(herr_t (*)(hid_t, Settings*));
using SettingsPointer = decltype(settings_parameter(&H5Pset_mdc_config));

extern "C" herr_t H5Pset_mdc_config(hid_t plist_id, SettingsPointer config_ptr) {
    H5AC_cache_config_t settings = *config_ptr;
    if (is_small) {
        settings.set_initial_size = true;
        settings.initial_size = settings.min_size = settings.max_size = 1024;
        settings.dirty_bytes_threshold = 4096;
        ++times_shrunk;
    }
    const auto original =
        reinterpret_cast<decltype(&H5Pset_mdc_config)>(dlsym(RTLD_NEXT, "H5Pset_mdc_config"));
    return original(plist_id, &settings);
}

namespace test {

SmallCache::SmallCache() noexcept { is_small = true; }
SmallCache::~SmallCache() { is_small = false; }
int SmallCache::uses() noexcept { return times_shrunk; }

}  // namespace test
