/// \file
/// What the system has refused Cistern's file driver.
///
/// HDF5 does not always pass such a failure on. If it cannot open or read the file behind a link,
/// it looks in other directories, and in the end says that the link leads nowhere. Other calls
/// return 0. So the driver notes each refusal here, and that counts before whatever HDF5 has said.
#pragma once

#include <exception>
#include <utility>

namespace cistern::h5 {

/// Keeps the first refusal on this thread, for a scope. Of nested ones, only the innermost does.
class Refusals {
public:
    Refusals() noexcept : outer_(std::exchange(innermost_, this)) {}
    Refusals(const Refusals&) = delete;
    Refusals& operator=(const Refusals&) = delete;
    ~Refusals() { innermost_ = outer_; }

    /// For the driver, while it handles the exception.
    static void note_current() noexcept {
        if (innermost_ != nullptr && !innermost_->first_) {
            innermost_->first_ = std::current_exception();
        }
    }

    /// Throws the first refusal, if there was one.
    void check() const {
        if (first_) {
            std::rethrow_exception(first_);
        }
    }

private:
    static inline thread_local Refusals* innermost_ = nullptr;

    Refusals* outer_;
    std::exception_ptr first_;
};

}  // namespace cistern::h5
