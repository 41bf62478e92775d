#include "base/failure.hpp"

#include <cistern/detail/raise.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <new>
#include <string_view>

namespace cistern {
namespace {

struct ErrorClass {
    ErrorCode code;
    bool (*includes)(const Error&);
    void (*raise)(const Failure&);
};

template <class Class>
constexpr ErrorClass error_class(ErrorCode code) {
    return {code, [](const Error& error) { return dynamic_cast<const Class*>(&error) != nullptr; },
            [](const Failure& failure) { throw Class(failure.message, failure.rank); }};
}

/// Each comes before its base class.
constexpr std::array error_classes{error_class<UsageError>(ErrorCode::usage),
                                   error_class<MismatchError>(ErrorCode::mismatch),
                                   error_class<NotFoundError>(ErrorCode::not_found),
                                   error_class<OutOfMemoryError>(ErrorCode::out_of_memory),
                                   error_class<ChangedError>(ErrorCode::changed),
                                   error_class<IoError>(ErrorCode::io),
                                   error_class<UnsupportedError>(ErrorCode::unsupported),
                                   error_class<FormatError>(ErrorCode::format),
                                   error_class<MissingFilterError>(ErrorCode::missing_filter),
                                   error_class<PeerError>(ErrorCode::peer)};

}  // namespace

ErrorCode Error::code() const noexcept {
    const auto* const found = std::ranges::find_if(
        error_classes, [this](const ErrorClass& candidate) { return candidate.includes(*this); });
    return found == error_classes.end() ? ErrorCode::other : found->code;
}

Failure Failure::current() {
    try {
        throw;
    } catch (const Error& error) {
        const std::size_t prefix = std::string_view(Error("", error.rank()).what()).size();
        return {error.code(), std::string(error.what()).erase(0, prefix), error.rank()};
    } catch (const std::bad_alloc&) {
        return {ErrorCode::out_of_memory, "out of memory"};
    } catch (const std::filesystem::filesystem_error& error) {
        return {ErrorCode::io, error.what()};
    } catch (const std::exception& error) {
        return {ErrorCode::peer, error.what()};
    } catch (...) {
        return {ErrorCode::peer, "an exception that is not a std::exception"};
    }
}

Failure Failure::in(const std::string& context) const {
    return {cause, context + ": " + message, rank};
}

void Failure::raise() const {
    const auto* const found = std::ranges::find(error_classes, cause, &ErrorClass::code);
    if (found != error_classes.end()) {
        found->raise(*this);
    }
    throw Error(message, rank);
}

void detail::throw_error(ErrorCode code, const std::string& message) {
    Failure{code, message}.raise();
}

}  // namespace cistern
