/// \file
/// Shrinking HDF5's metadata cache, so that small files evict entries as large ones do.
#pragma once

namespace test {

/// While one lives, every file whose cache Cistern tunes gets the smallest that HDF5 allows. This
/// program defines `H5Pset_mdc_config` for that, in front of HDF5's own.
class SmallCache {
public:
    SmallCache() noexcept;
    SmallCache(const SmallCache&) = delete;
    SmallCache& operator=(const SmallCache&) = delete;
    ~SmallCache();

    /// How often this process has shrunk a cache.
    [[nodiscard]] static int uses() noexcept;
};

}  // namespace test
