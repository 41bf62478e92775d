/// \file
/// Calling the library from Python: the GIL, and one lock around MPI and libhdf5.
///
/// Collectors, writers and clocks are used under the lock. Readers and series are not: they take
/// it themselves in the rare case that they need libhdf5.
///
/// A thread that holds the lock never runs Python code and never waits for the GIL, so the two
/// cannot deadlock. What the library has for Python meanwhile (warnings, and arrays that it no
/// longer needs) waits in a list until a call returns.
#pragma once

#include <pybind11/pybind11.h>

#include <cistern/error.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace cistern::python {

namespace py = pybind11;

/// Adds `set_hooks` and `send_warnings_to_stderr`, and prepares for errors, `fork` and exit.
void bind_calls(py::module_& module);

enum class Duration : std::uint8_t {
    brief,  ///< Keeps the GIL if the lock is free, since winning it back may take milliseconds.
    any,
};

/// These run `work`, with and without the lock, and then issue the pending warnings.
void run_locked(const std::function<void()>& work, Duration duration);
void run_unlocked(const std::function<void()>& work);

/// Under the lock, for a destructor. Warnings stay pending.
void run_quietly(const std::function<void()>& work) noexcept;

template <auto run, class Work, class... Arguments>
auto result_of(const Work& work, Arguments... arguments) {
    using Result = std::invoke_result_t<Work>;
    if constexpr (std::is_void_v<Result>) {
        run(std::cref(work), arguments...);
    } else {
        std::optional<Result> result;
        const auto keep = [&] { result.emplace(work()); };
        run(std::cref(keep), arguments...);
        return std::move(*result);
    }
}

/// The result of `work`, which runs under the lock and must not touch Python objects.
template <class Work>
auto locked(const Work& work, Duration duration = Duration::any) {
    return result_of<run_locked>(work, duration);
}

/// The same with neither the lock nor the GIL, for work that only reads.
template <class Work>
auto unlocked(const Work& work) {
    return result_of<run_unlocked>(work);
}

/// From within `locked` work of `Duration::any`: runs `call` with the GIL and without the lock, so
/// that it may use Cistern, from any thread. It returns None, or the code and text of an `Error`
/// to throw.
void call_back(const std::function<py::object()>& call);

/// From within `locked` work: runs `parse`, and throws a `UsageError` in place of a warning.
void refusing_warnings(const std::function<void()>& parse);

/// A reference to `object` that any thread may drop, with or without the GIL.
[[nodiscard]] std::shared_ptr<const void> keep_alive(py::handle object);

/// How often this process and its ancestors have come out of `fork` as the child.
[[nodiscard]] unsigned fork_depth() noexcept;

/// An object of the library that belongs to Python, and is used and destroyed under the lock. It
/// talks to other ranks, so the child of a `fork` cannot use it.
template <class T>
class Held {
public:
    explicit Held(std::unique_ptr<T> object) : object_(std::move(object)) {}
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { release(); }

    /// Under the lock.
    [[nodiscard]] T& get() const {
        if (has_stayed_behind()) {
            throw UsageError("this object belongs to the process that has forked this one");
        }
        if (!object_) {
            throw UsageError("this object has been closed");
        }
        return *object_;
    }

    /// With the GIL.
    void release() noexcept {
        run_quietly([this] {
            if (has_stayed_behind()) {
                // Its destructor would remove the parent's temporary files.
                [[maybe_unused]] const T* const leaked = object_.release();
            }
            object_.reset();
        });
    }

private:
    [[nodiscard]] bool has_stayed_behind() const noexcept { return depth_ != fork_depth(); }

    std::unique_ptr<T> object_;
    unsigned depth_ = fork_depth();
};

/// The result must leave the `locked` work that makes it, since its destructor takes the lock.
template <class T>
[[nodiscard]] std::unique_ptr<Held<T>> hold(T object) {
    return std::make_unique<Held<T>>(std::make_unique<T>(std::move(object)));
}

/// A handle that any thread may use, and that one may close while others still read through it.
/// Every member needs the GIL, which is all that guards it.
template <class T>
class Shared {
public:
    explicit Shared(T handle) : handle_(std::move(handle)) {}

    /// A copy, which stays open.
    [[nodiscard]] T get() const {
        if (!handle_) {
            throw UsageError("this object has been closed");
        }
        return *handle_;
    }

    /// The result of `work(handle)`, which runs `unlocked`.
    template <class Work>
    auto use(const Work& work) const {
        const T handle = get();
        return unlocked([&] { return std::invoke(work, handle); });
    }

    void close() noexcept { handle_.reset(); }

private:
    std::optional<T> handle_;
};

}  // namespace cistern::python
