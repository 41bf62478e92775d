#include "h5/check.hpp"

#include "core/message.hpp"
#include "h5/handle.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::h5 {
namespace {

herr_t keep_first(unsigned position, const H5E_error2_t* entry, void* first) noexcept {
    if (position == 0) {
        *static_cast<H5E_error2_t*>(first) = *entry;
    }
    return 0;
}

bool is_refusal(const H5E_error2_t& entry, std::string_view text) {
    return (entry.maj_num == H5E_IO && entry.min_num != H5E_BADRANGE) ||
           (entry.maj_num == H5E_RESOURCE && entry.min_num == H5E_NOSPACE) ||
           entry.min_num == H5E_MPI || entry.min_num == H5E_MPIERRSTR ||
           text.find("errno = ") != std::string_view::npos;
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
    const bool is_io = is_refusal(innermost, text);
    return {std::move(text), is_io};
}

void fail(const Cause& cause, std::string_view action, std::string_view name) {
    const std::string message =
        concat("cannot ", action, name.empty() ? "" : ' ' + quote(name), ": ", cause.text);
    if (cause.is_io) {
        throw IoError(message);
    }
    throw FormatError(message);
}

void fail(std::string_view action, std::string_view name) { fail(take_cause(), action, name); }

}  // namespace cistern::h5
