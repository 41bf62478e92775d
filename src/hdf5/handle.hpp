/// \file
/// Owning handles for HDF5's identifiers.
#pragma once

#include "hdf5/check.hpp"

#include <utility>

namespace cistern::h5 {

/// Changes when HDF5 shuts down, as it does inside `MPI_Finalize`, having read or written through
/// Cistern's driver. It then closes every identifier, and gives the same ones out again later.
[[nodiscard]] unsigned generation() noexcept;

/// One that has outlived its `generation` counts as closed.
template <herr_t (*Close)(hid_t)>
class Handle {
public:
    Handle() = default;
    /// Takes over `id`, which has passed `check`.
    explicit Handle(hid_t id) noexcept : id_(id), generation_(generation()) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    Handle(Handle&& other) noexcept : id_(other.release()), generation_(other.generation_) {}
    Handle& operator=(Handle&& other) noexcept {
        Handle old(std::move(other));
        std::swap(id_, old.id_);
        std::swap(generation_, old.generation_);
        return *this;
    }

    ~Handle() {
        if (is_open()) {
            const Quiet quiet;
            Close(id_);
        }
    }

    /// Closes now. Unlike the destructor, it throws if that fails.
    void close() {
        if (is_open()) {
            check(Close(release()), "close");
        }
    }

    [[nodiscard]] hid_t release() noexcept { return std::exchange(id_, H5I_INVALID_HID); }
    [[nodiscard]] bool is_open() const noexcept { return id_ >= 0 && generation_ == generation(); }
    operator hid_t() const noexcept { return id_; }  // NOLINT(*-explicit-*)

private:
    hid_t id_ = H5I_INVALID_HID;
    unsigned generation_ = 0;
};

using Attribute = Handle<H5Aclose>;
using Dataset = Handle<H5Dclose>;
using Datatype = Handle<H5Tclose>;
using File = Handle<H5Fclose>;
using Group = Handle<H5Gclose>;
using Object = Handle<H5Oclose>;
using Properties = Handle<H5Pclose>;
using Space = Handle<H5Sclose>;

}  // namespace cistern::h5
