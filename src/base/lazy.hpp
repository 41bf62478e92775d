/// \file
/// A value that is made when it is first needed, by whichever thread needs it.
#pragma once

#include <atomic>
#include <memory>

namespace cistern {

/// It takes no lock. If two threads make the value at once, both get the first one's.
template <class T>
class Lazy {
public:
    Lazy() = default;
    Lazy(const Lazy&) = delete;
    Lazy& operator=(const Lazy&) = delete;
    ~Lazy() { delete value_.load(std::memory_order_acquire); }

    /// What `make` returned, now or earlier. If it throws, the next call tries again.
    template <class Make>
    [[nodiscard]] const T& get(const Make& make) const {
        const T* found = if_made();
        if (found == nullptr) {
            // Not `make_unique`, which would have to move the value.
            std::unique_ptr<const T> made(new T(make()));  // NOLINT(modernize-make-unique)
            if (value_.compare_exchange_strong(found, made.get(), std::memory_order_acq_rel)) {
                return *made.release();
            }
        }
        return *found;
    }

    [[nodiscard]] const T* if_made() const noexcept {
        return value_.load(std::memory_order_acquire);
    }

private:
    mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace cistern
