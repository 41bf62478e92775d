#include "error.hpp"

#include "arguments.hpp"

#include <cistern/detail/raise.hpp>
#include <cistern/version.hpp>

using namespace cistern;
using namespace cistern::c;

static_assert(CISTERN_ERROR_USAGE == static_cast<int>(ErrorCode::usage) &&
              CISTERN_ERROR_CHANGED == static_cast<int>(ErrorCode::changed) &&
              CISTERN_NONE == Error::no_rank);

namespace {

struct LastError {
    int code = CISTERN_OK;
    int rank = CISTERN_NONE;
    const char* message = "";
    std::exception_ptr exception;  ///< Owns `message`, so that recording an error cannot fail.
};

thread_local LastError last_error;

bool is_error_code(int code) {
    return code >= CISTERN_ERROR_USAGE && code <= CISTERN_ERROR_CHANGED;
}

[[noreturn]] void throw_with_code(int code, const std::string& message) {
    detail::throw_error(is_error_code(code) ? static_cast<ErrorCode>(code) : ErrorCode::peer,
                        message);
}

}  // namespace

int c::record_current_error() noexcept {
    const std::exception_ptr exception = std::current_exception();
    try {
        throw;
    } catch (const Error& error) {
        last_error = {static_cast<int>(error.code()), error.rank(), error.what(), exception};
    } catch (const std::bad_alloc&) {
        last_error = {CISTERN_ERROR_OUT_OF_MEMORY, CISTERN_NONE, "out of memory", exception};
    } catch (const std::exception& error) {
        last_error = {CISTERN_ERROR_OTHER, CISTERN_NONE, error.what(), exception};
    } catch (...) {
        last_error = {CISTERN_ERROR_OTHER, CISTERN_NONE, "an unknown exception", exception};
    }
    return last_error.code;
}

void c::raise_status(int status) {
    if (status == CISTERN_OK) {
        return;
    }
    if (status == last_error.code) {
        std::rethrow_exception(last_error.exception);
    }
    throw_with_code(status, "the program failed with status " + std::to_string(status));
}

const char* cistern_error_message() { return last_error.message; }

int cistern_error_rank() { return last_error.rank; }

int cistern_fail(int code, const char* message) {
    return guarded([&] {
        if (!is_error_code(code)) {
            refuse("code", "one of the CISTERN_ERROR constants", code);
        }
        throw_with_code(code, text(message, "message"));
    });
}

int cistern_set_warning_handler(cistern_warning_handler handler, void* context) {
    return guarded([&] {
        const auto pass_on = [=](std::string_view line) {
            handler(std::string(line).c_str(), context);
        };
        set_warning_handler(handler != nullptr ? WarningHandler(pass_on) : WarningHandler());
    });
}

const char* cistern_version() {
    return version.data();  // NOLINT(*-stringview-data-usage): it views a whole literal.
}
