/// \file
/// In the reader-only build, takes the place of all that writes.

#include "convert.hpp"

#include <cistern/detail/reader_only.hpp>

namespace cistern::python {

void bind_writing(py::module_& module) {
    // Whatever takes a communicator calls this first.
    module.def("describe_mpi", [] { detail::refuse_in_reader_only("write"); });
}

}  // namespace cistern::python
