/// \file
/// The border between the core's errors and the classic interface's one exception.
#pragma once

#include "base/failure.hpp"
#include "hdf5/check.hpp"

#include <splash/DCException.hpp>

namespace cistern::classic {

/// Runs local work with HDF5 silenced, and turns whatever it throws into a `DCException`.
template <class Work>
auto guarded(Work&& work) {
    const h5::Quiet quiet;
    try {
        return std::forward<Work>(work)();
    } catch (const splash::DCException&) {
        throw;
    } catch (const Error& error) {
        throw splash::DCException(error.what());
    } catch (...) {
        throw splash::DCException(Failure::current().message);
    }
}

}  // namespace cistern::classic
