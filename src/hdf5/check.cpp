#include "hdf5/check.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "hdf5/handle.hpp"

#include <algorithm>
#include <new>

namespace cistern::h5 {
namespace {

herr_t keep_first(unsigned position, const H5E_error2_t* entry, void* first) noexcept {
    if (position == 0) {
        *static_cast<H5E_error2_t*>(first) = *entry;
    }
    return 0;
}

/// Damage is what remains when nothing else explains an entry of the error stack.
ErrorCode code_of(const H5E_error2_t& entry) {
    const auto says = [text = std::string_view(entry.desc)](std::string_view words) {
        return text.find(words) != std::string_view::npos;
    };
    const hid_t major = entry.maj_num;
    const hid_t minor = entry.min_num;
    if ((major == H5E_RESOURCE && minor == H5E_NOSPACE) || says("memory allocation failed")) {
        return ErrorCode::out_of_memory;
    }
    // HDF5 opens and reads external raw files itself, past any driver.
    const bool is_raw_file =
        major == H5E_EFL && (minor == H5E_CANTOPENFILE || minor == H5E_READERROR);
    if ((major == H5E_IO && minor != H5E_BADRANGE) || is_raw_file || minor == H5E_MPI ||
        minor == H5E_MPIERRSTR || says("errno = ")) {
        return ErrorCode::io;
    }
    if (major == H5E_PLUGIN || (major == H5E_PLINE && says("is not registered"))) {
        return ErrorCode::missing_filter;
    }
    // A message is decoded only after its header's checksum, if that has one, has been found right.
    if ((says("bad version number for") && says("message")) || says("unknown datatype class") ||
        says("no appropriate function for conversion")) {
        return ErrorCode::unsupported;
    }
    return ErrorCode::format;
}

}  // namespace

Quiet::Quiet() noexcept {
    H5Eget_auto2(H5E_DEFAULT, &handler_, &handler_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, handler_data_); }

Cause take_cause() {
    const Handle<H5Eclose_stack> stack(H5Eget_current_stack());
    H5E_error2_t innermost{};
    if (H5Ewalk2(stack, H5E_WALK_UPWARD, keep_first, &innermost) < 0 || innermost.desc == nullptr) {
        return {"HDF5 gives no reason"};
    }
    std::string text = innermost.desc;
    std::ranges::replace(text, '\n', ' ');
    return {std::move(text), code_of(innermost)};
}

void fail(const Cause& cause, std::string_view action, std::string_view name) {
    const std::string message =
        concat("cannot ", action, name.empty() ? "" : ' ' + quote(name), ": ", cause.text);
    Failure{cause.code, message}.raise();
}

void fail(std::string_view action, std::string_view name) { fail(take_cause(), action, name); }

void push_error(const std::exception& error, hid_t major, hid_t minor) noexcept {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    H5Epush2(H5E_DEFAULT, "check.cpp", "cistern", 0, H5E_ERR_CLS,
             lacks_memory ? H5E_RESOURCE : major, lacks_memory ? H5E_NOSPACE : minor, "%s",
             lacks_memory ? "out of memory" : error.what());
}

}  // namespace cistern::h5
