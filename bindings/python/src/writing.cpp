/// \file
/// `Collector`, `Writer`, `Clock` and their options. Communicators and hints arrive as MPI's
/// Fortran handles.

#include "convert.hpp"

#include <cistern/clock.hpp>
#include <cistern/collector.hpp>
#include <cistern/views.hpp>

#include <csignal>

namespace cistern::python {
namespace {

/// The garbage collector runs at different times on each rank, so it must not wait for the others.
struct Collector : ParallelDataCollector {
    using ParallelDataCollector::ParallelDataCollector;
    Collector(Collector&&) noexcept = default;
    ~Collector() { abandon(); }
};

using HeldClock = Held<CheckpointClock>;
using HeldCollector = Held<Collector>;
using HeldHistory = Held<History>;
using HeldWriter = Held<Writer>;

/// Binds a member whose arguments and result need no conversion.
template <class Object, class Class, class Result, class... Arguments>
auto plain(Result (Class::*member)(Arguments...)) {
    return [member](const Held<Object>& self, Arguments... arguments) {
        return locked([&] { return (self.get().*member)(arguments...); });
    };
}

/// Runs a local call that only adds to the queue.
template <class Work>
void queue(const HeldWriter& writer, const Work& work) {
    locked([&] { work(writer.get()); }, Duration::brief);
}

py::tuple from_stats(const WriteStats& stats) {
    const auto phase = [](const PhaseTime& time) {
        return py::make_tuple(time.seconds, time.slowest_seconds, time.slowest_rank);
    };
    return py::make_tuple(
        stats.engine == Engine::mpio ? "mpio" : "direct", stats.bytes_in, stats.bytes_stored,
        stats.rounds,
        py::make_tuple(phase(stats.wait), phase(stats.plan), phase(stats.compress),
                       phase(stats.metadata), phase(stats.write), phase(stats.publish)));
}

void bind_local_calls(py::class_<HeldWriter>& writer) {
    writer
        .def("put",
             [](const HeldWriter& self, const Text& name, py::handle data, const Block& block,
                const DatasetOptions& options) {
                 Payload payload = to_payload(data);
                 queue(self, [&](Writer& step) {
                     step.put(name.bytes, std::move(payload), block, options);
                 });
             })
        .def("set_attribute",
             [](const HeldWriter& self, const Owner& path, const Text& name, py::handle data) {
                 const Value value = to_attribute(data);
                 queue(self, [&](Writer& step) {
                     path ? step.set_attribute(path->bytes, name.bytes, value)
                          : step.set_file_attribute(name.bytes, value);
                 });
             })
        .def("remove_attribute",
             [](const HeldWriter& self, const Owner& path, const Text& name) {
                 queue(self, [&](Writer& step) {
                     path ? step.remove_attribute(path->bytes, name.bytes)
                          : step.remove_file_attribute(name.bytes);
                 });
             })
        .def("set_time",
             [](const HeldWriter& self, py::handle time, const Text& units) {
                 const double number = to_real(time);
                 queue(self, [&](Writer& step) { step.set_time(number, units.bytes); });
             })
        .def("declare",
             [](const HeldWriter& self, const Text& name, const Type& type, const Shape& shape,
                const DatasetOptions& options) {
                 queue(self, [&](Writer& step) { step.declare(name.bytes, type, shape, options); });
             })
        .def("resize",
             [](const HeldWriter& self, const Text& name, const Shape& shape) {
                 queue(self, [&](Writer& step) { step.resize(name.bytes, shape); });
             })
        .def("remove",
             [](const HeldWriter& self, const Text& path, bool may_be_missing) {
                 queue(self, [&](Writer& step) {
                     may_be_missing ? step.remove_if_present(path.bytes) : step.remove(path.bytes);
                 });
             })
        .def("reuse",
             [](const HeldWriter& self, const Text& path, std::uint64_t id) {
                 queue(self, [&](Writer& step) { step.reuse(path.bytes, id); });
             })
        .def("reject",
             [](const HeldWriter& self, const Text& reason) {
                 queue(self, [&](Writer& step) { step.reject(reason.bytes); });
             })
        .def("run_out_of_memory",
             [](const HeldWriter& self) {
                 queue(self, [](Writer& step) {
                     const auto error = std::make_exception_ptr(std::bad_alloc());
                     step.put("", Payload{{Type::boolean()}, nullptr, error});
                 });
             })
        .def("abandon", [](const HeldWriter& self) { locked([&] { self.get().abandon(); }); })
        .def("stats", [](const HeldWriter& self) {
            return from_stats(locked([&] { return self.get().stats(); }));
        });
}

void bind_rounds(py::class_<HeldWriter>& writer) {
    writer.def("flush", plain<Writer>(&Writer::flush))
        .def("commit", plain<Writer>(&Writer::commit))
        .def("commit_async", plain<Writer>(&Writer::commit_async))
        .def("write",
             [](const HeldWriter& self, const Text& name, py::handle data, const Block& block,
                const DatasetOptions& options) {
                 const Buffer buffer = to_buffer(data);
                 locked([&] { self.get().write(name.bytes, buffer, block, options); });
             })
        .def("write_slice",
             [](const HeldWriter& self, const Text& name, py::handle data, const Block& block,
                const py::dict& indices, const DatasetOptions& options) {
                 const Buffer buffer = to_buffer(data);
                 std::vector<Cut> cuts;
                 for (const auto [axis, index] : indices) {
                     cuts.push_back({to_count(axis), to_count(index)});
                 }
                 std::ranges::sort(cuts, {}, &Cut::axis);
                 locked([&] { write_slice(self.get(), name.bytes, buffer, block, cuts, options); });
             })
        .def("write_coarsened",
             [](const HeldWriter& self, const Text& name, py::handle data, const Block& block,
                const Shape& factors, const DatasetOptions& options) {
                 const Buffer buffer = to_buffer(data);
                 locked([&] {
                     write_coarsened(self.get(), name.bytes, buffer, block, factors, options);
                 });
             })
        .def("tally", [](const HeldWriter& self, const Text& name, py::handle value) {
            const std::uint64_t count = to_count(value);
            const Tally tally = locked([&] { return self.get().tally(name.bytes, count); });
            return py::make_tuple(tally.before, tally.total, tally.largest);
        });
}

/// It points into `name`.
History::Entry to_entry(py::handle name, py::handle value) {
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(name.ptr(), &size);
    if (text == nullptr) {
        throw py::error_already_set();
    }
    const std::string_view column(text, static_cast<std::size_t>(size));
    if (PyFloat_Check(value.ptr()) != 0) {
        return {column, PyFloat_AS_DOUBLE(value.ptr())};
    }
    if (value.is_none() || PyComplex_Check(value.ptr()) != 0 || PyNumber_Check(value.ptr()) == 0) {
        throw UsageError("expected a real number for \"" + std::string(column) + "\", received " +
                         Py_TYPE(value.ptr())->tp_name);
    }
    History::Entry entry(column, to_real(value));
    if (std::abs(entry.value) >= 0x1p53) {
        const auto integer = py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()));
        PyErr_Clear();  // It need not be one.
        entry.is_exact = !integer || integer.equal(py::float_(entry.value));
    }
    return entry;
}

/// `add(iteration, /, **columns)`, in CPython's own convention for calls: a dictionary and
/// pybind11's dispatch would take longer than all else. `self` is a tuple of a capsule with the
/// history, its owner, and a function that is given one that raises any error.
PyObject* add_row(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                  PyObject* names) noexcept {
    try {
        if (count != 1) {
            throw UsageError("expected the iteration, and then the columns as keywords");
        }
        const std::uint64_t id = to_count(arguments[0]);
        std::vector<History::Entry> row;
        const Py_ssize_t columns = names != nullptr ? PyTuple_GET_SIZE(names) : 0;
        row.reserve(static_cast<std::size_t>(columns));
        for (Py_ssize_t column = 0; column < columns; ++column) {
            row.push_back(to_entry(PyTuple_GET_ITEM(names, column), arguments[1 + column]));
        }
        const auto* const history =
            static_cast<HeldHistory*>(PyCapsule_GetPointer(PyTuple_GET_ITEM(self, 0), nullptr));
        locked([&] { history->get().add(id, row); }, Duration::brief);
        return py::none().release().ptr();
    } catch (...) {
        const py::cpp_function raise(
            [error = std::current_exception()] { std::rethrow_exception(error); });
        return PyObject_CallOneArg(PyTuple_GET_ITEM(self, 2), raise.ptr());
    }
}

void bind_history(py::module_& module) {
    static PyMethodDef add{"add",
                           reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(add_row)),
                           METH_FASTCALL | METH_KEYWORDS, nullptr};
    py::class_<HeldHistory>(module, "History")
        .def("adder",
             [](py::handle self, py::handle on_error) {
                 const py::tuple state =
                     py::make_tuple(py::capsule(self.cast<HeldHistory*>()), self, on_error);
                 return checked(PyCFunction_New(&add, state.ptr()));
             })
        .def("reject", [](const HeldHistory& self, const Text& reason) {
            locked([&] { self.get().reject(reason.bytes); }, Duration::brief);
        });
}

void bind_collector(py::module_& module) {
    py::class_<HeldCollector>(module, "Collector")
        .def(py::init([](MPI_Fint comm, const std::string& name, std::uint8_t access,
                         Options options, std::optional<MPI_Fint> info) {
            return locked([&] {
                if (info) {
                    options.info = MPI_Info_f2c(*info);
                }
                return hold(
                    Collector(MPI_Comm_f2c(comm), name, static_cast<Access>(access), options));
            });
        }))
        .def("iterations", plain<Collector>(&Collector::iterations))
        .def("remove", plain<Collector>(&Collector::remove))
        .def("remove_after", plain<Collector>(&Collector::remove_after))
        .def("wait", plain<Collector>(&Collector::wait))
        .def("close", plain<Collector>(&Collector::close))
        .def("abandon", [](const HeldCollector& self) { locked([&] { self.get().abandon(); }); })
        .def("next_after",
             [](const HeldCollector& self, std::optional<std::uint64_t> id) {
                 return locked([&] { return self.get().wait_for_next(id, {}); });
             })
        .def("begin",
             [](const HeldCollector& self, std::uint64_t id) {
                 return locked([&] { return hold(self.get().begin(id)); });
             })
        .def("history",
             [](const HeldCollector& self, const Text& name) {
                 return locked([&] { return hold(self.get().history(name.bytes)); });
             })
        .def("read",
             [](const HeldCollector& self, std::uint64_t id) {
                 return Shared(locked([&] { return self.get().read(id); }));
             })
        .def("read_into",
             [](const HeldCollector& self, const Shared<Reader>& shared, const Text& name,
                py::handle data, const Block& block) {
                 const MutableBuffer buffer = to_destination(data);
                 const Reader reader = shared.get();
                 locked([&] { self.get().read_bytes(reader, name.bytes, buffer, block); });
             })
        .def("together",
             [](const HeldCollector& self, py::handle work) {
                 locked([&] { self.get().together([&] { call_back([&] { return work(); }); }); });
             })
        .def("restore", [](const HeldCollector& self, py::handle load) {
            return locked([&] {
                return self.get().restore(
                    [&](const Reader& reader) { call_back([&] { return load(Shared(reader)); }); });
            });
        });

    module.def("together", [](MPI_Fint comm, py::handle work) {
        locked([&] { together(MPI_Comm_f2c(comm), [&] { call_back([&] { return work(); }); }); });
    });
}

void bind_clock(py::module_& module) {
    py::class_<HeldClock>(module, "Clock")
        .def(py::init([](MPI_Fint comm, const Options& options) {
            return locked([&] { return hold(CheckpointClock(MPI_Comm_f2c(comm), options.clock)); });
        }))
        .def("close", &HeldClock::release)
        .def("poll", [](const HeldClock& self) {
            const Due due = locked([&] { return self.get().poll(); });
            return py::make_tuple(due.write, due.stop);
        });
}

/// With `strict`, an unknown key is an error.
template <class Settings>
Settings parse(const Text& text, bool strict) {
    Settings settings;
    const auto work = [&] { settings = Settings::parse(text.bytes); };
    locked([&] { strict ? refusing_warnings(work) : work(); });
    return settings;
}

void bind_options(py::module_& module) {
    py::class_<Options>(module, "Options").def(py::init(&parse<Options>));
    py::class_<DatasetOptions>(module, "DatasetOptions")
        .def(py::init([](const Text& text) { return parse<DatasetOptions>(text, true); }))
        .def("with_elements", [](DatasetOptions options, const Type* store_as, py::handle fill) {
            if (store_as != nullptr) {
                options.store_as = *store_as;
            }
            if (!fill.is_none()) {
                options.fill = to_attribute(fill);
            }
            return options;
        });
}

/// These calls are allowed before `MPI_Init`, and use no handle.
py::tuple describe_mpi() {
    // Another MPI than the one in the headers may answer, with a longer text.
    std::string text(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 1 << 16), '\0');
    int length = 0;
    int is_initialized = 0;
    MPI_Get_library_version(text.data(), &length);
    MPI_Initialized(&is_initialized);
    return py::make_tuple(from_text(text.c_str()), sizeof(MPI_Comm), is_initialized != 0);
}

/// The address of the function that the system calls for a signal.
std::uintptr_t handler_of(int signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    return reinterpret_cast<std::uintptr_t>(action.sa_handler);
}

}  // namespace

void bind_writing(py::module_& module) {
    module.def("describe_mpi", &describe_mpi);
    module.def("handler_of", &handler_of);
    bind_options(module);
    py::class_<HeldWriter> writer(module, "Writer");
    bind_local_calls(writer);
    bind_rounds(writer);
    bind_history(module);
    bind_collector(module);
    bind_clock(module);
    bind_conventions_writing(module);
}

}  // namespace cistern::python
