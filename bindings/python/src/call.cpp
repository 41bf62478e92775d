#include "call.hpp"

#include "convert.hpp"

#include <cistern/detail/hdf5_mutex.hpp>
#include <cistern/detail/raise.hpp>

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

namespace cistern::python {
namespace {

/// A list that any thread may add to without a lock, so that it is sound after a `fork` too.
template <class T>
class Mailbox {
public:
    struct Letter {
        T content;
        Letter* next = nullptr;
    };

    /// Takes `letter` over.
    void post(Letter* letter) noexcept {
        letter->next = newest_.load();
        while (!newest_.compare_exchange_weak(letter->next, letter)) {
        }
    }

    /// The oldest first.
    [[nodiscard]] std::vector<T> take() {
        std::vector<T> contents;
        if (newest_.load() == nullptr) {  // Cheaper than the exchange, and nearly always so.
            return contents;
        }
        for (Letter* next = newest_.exchange(nullptr); next != nullptr;) {
            const std::unique_ptr<Letter> letter(next);
            next = letter->next;
            contents.push_back(std::move(letter->content));
        }
        std::ranges::reverse(contents);
        return contents;
    }

private:
    std::atomic<Letter*> newest_ = nullptr;
};

bool has_python_ended = false;             ///< Under the lock.
std::atomic<unsigned> unlocked_calls = 0;  ///< That run without the GIL. Raised only with it.
unsigned forks = 0;
Mailbox<PyObject*> unneeded;
Mailbox<std::string> warnings;
thread_local std::string* refused_warning = nullptr;
py::handle error_hook;
py::handle warning_hook;

[[noreturn]] void sleep_until_exit() noexcept {
    for (;;) {
        pause();
    }
}

/// A daemon thread must not be inside HDF5 while the process's exit shuts that down.
void take_lock() noexcept {
    detail::hdf5_mutex().lock();
    if (has_python_ended) {
        detail::hdf5_mutex().unlock();
        sleep_until_exit();
    }
}

/// Python before 3.14 ends a daemon thread that asks for the GIL too late, by unwinding its stack.
/// That would run destructors which need the GIL.
void take_gil(PyThreadState* state) noexcept {
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        sleep_until_exit();
    }
}

std::exception_ptr attempt(const std::function<void()>& work) noexcept {
    try {
        work();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

std::exception_ptr attempt_locked(const std::function<void()>& work, Duration duration) {
    std::exception_ptr error;
    if (duration == Duration::brief && detail::hdf5_mutex().try_lock()) {
        error = attempt(work);
        detail::hdf5_mutex().unlock();
    } else {
        PyThreadState* const state = PyEval_SaveThread();
        take_lock();
        error = attempt(work);
        detail::hdf5_mutex().unlock();
        take_gil(state);
    }
    for (PyObject* const object : unneeded.take()) {
        Py_DECREF(object);
    }
    return error;
}

std::exception_ptr attempt_without_gil(const std::function<void()>& work) {
    ++unlocked_calls;
    PyThreadState* const state = PyEval_SaveThread();
    std::exception_ptr error = attempt(work);
    --unlocked_calls;
    take_gil(state);
    return error;
}

/// Before the exit destroys what they use. Daemon threads can start no new ones by then.
void wait_for_unlocked_calls() noexcept {
    while (unlocked_calls > 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

void issue_warnings() {
    for (std::string& text : warnings.take()) {
        warning_hook(Text{std::move(text)});
    }
}

void finish_call(const std::exception_ptr& error) {
    issue_warnings();
    if (error) {
        std::rethrow_exception(error);
    }
}

void receive_warning(std::string_view text) {
    if (refused_warning != nullptr) {
        *refused_warning = text;
    } else {
        warnings.post(new Mailbox<std::string>::Letter{std::string(text)});
    }
}

void translate(std::exception_ptr thrown) {
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        try {
            const py::object raised =
                error_hook(static_cast<int>(error.code()), Text{error.what()}, error.rank());
            PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
        } catch (py::error_already_set& interrupt) {
            interrupt.restore();
        }
    }
}

}  // namespace

void run_locked(const std::function<void()>& work, Duration duration) {
    finish_call(attempt_locked(work, duration));
}

void run_unlocked(const std::function<void()>& work) { finish_call(attempt_without_gil(work)); }

void run_quietly(const std::function<void()>& work) noexcept {
    static_cast<void>(attempt_locked(work, Duration::brief));
}

void call_back(const std::function<py::object()>& call) {
    detail::hdf5_mutex().unlock();
    take_gil(PyGILState_GetThisThreadState());
    const std::exception_ptr error = attempt([&] {
        try {
            if (const py::object failure = call(); !failure.is_none()) {
                const auto [code, text] = failure.cast<std::pair<std::uint8_t, Text>>();
                detail::throw_error(static_cast<ErrorCode>(code), text.bytes);
            }
        } catch (const py::error_already_set& interrupt) {
            throw PeerError(interrupt.what());  // The original needs the GIL.
        }
    });
    PyEval_SaveThread();
    take_lock();
    if (error) {
        std::rethrow_exception(error);
    }
}

void refusing_warnings(const std::function<void()>& parse) {
    std::string warning;
    refused_warning = &warning;
    const std::exception_ptr error = attempt(parse);
    refused_warning = nullptr;
    if (error) {
        std::rethrow_exception(error);
    }
    if (!warning.empty()) {
        constexpr std::string_view ignored = " is ignored";
        const std::size_t place = warning.rfind(ignored);
        throw UsageError(place == std::string::npos
                             ? warning
                             : warning.replace(place, ignored.size(), " is not accepted"));
    }
}

std::shared_ptr<const void> keep_alive(py::handle object) {
    using Letter = Mailbox<PyObject*>::Letter;
    auto* const letter = new Letter{object.ptr()};
    object.inc_ref();
    return std::shared_ptr<Letter>(letter, [](Letter* last) { unneeded.post(last); });
}

unsigned fork_depth() noexcept { return forks; }

void bind_calls(py::module_& module) {
    py::register_local_exception_translator(translate);
    pthread_atfork(nullptr, nullptr, [] {
        ++forks;
        unlocked_calls = 0;
    });
    Py_AtExit([] {
        wait_for_unlocked_calls();
        const std::scoped_lock lock(detail::hdf5_mutex());
        has_python_ended = true;
    });

    module.def("set_hooks", [](py::object make_error, py::object warn) {
        error_hook = make_error.release();
        warning_hook = warn.release();
        set_warning_handler(receive_warning);
    });
    module.def("send_warnings_to_stderr", [] {
        set_warning_handler({});
        issue_warnings();
    });
}

}  // namespace cistern::python
