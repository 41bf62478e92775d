#include "writing.hpp"

#include <cistern/views.hpp>

using namespace cistern;
using namespace cistern::c;

namespace {

/// The body of a C function that sets an attribute to what `make` returns.
template <class Make>
int set_attribute(cistern_writer* step, const char* path, const char* name, const Make& make) {
    return locally(step, {"attribute", name}, [&](Step& self) {
        if (const auto owner = attribute_path(path)) {
            self.writer().set_attribute(*owner, text(name, "name"), make());
        } else {
            self.writer().set_file_attribute(text(name, "name"), make());
        }
    });
}

/// The body of a C function that ends the iteration and releases its handle.
int finish(cistern_writer* step, void (Writer::*end)()) {
    return guarded([&] {
        const std::shared_ptr<Step> self = take(step, "step")->step;
        try {
            (self->writer().*end)();
        } catch (...) {
            self->writer().abandon();  // Other handles may keep the writer alive.
            throw;
        }
    });
}

Components order_from(int order) {
    if (order != CISTERN_LEADING && order != CISTERN_TRAILING) {
        refuse("order", "CISTERN_LEADING or CISTERN_TRAILING", order);
    }
    return order == CISTERN_LEADING ? Components::leading : Components::trailing;
}

std::vector<Cut> cuts_from(int count, const int* axes, const std::int64_t* indices) {
    const auto all_axes = array(axes, not_negative(count, "cuts"), "cut_axes");
    const auto all_indices = array(indices, all_axes.size(), "cut_indices");
    std::vector<Cut> cuts(all_axes.size());
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        cuts[i] = {not_negative(all_axes[i], "cut_axes"),
                   not_negative(all_indices[i], "cut_indices")};
    }
    return cuts;
}

}  // namespace

int cistern_write(cistern_writer* step, const char* name, const cistern_type* type,
                  const void* data, size_t count, const cistern_block* block, const char* options) {
    return collectively(step, {"dataset", name}, [&](Step& self) {
        self.writer().write(text(name, "name"), buffer_from(type, data, count), block_from(block),
                            self.options(options));
    });
}

int cistern_put(cistern_writer* step, const char* name, const cistern_type* type, const void* data,
                size_t count, const cistern_block* block, const char* options, int keep) {
    return locally(step, {"dataset", name}, [&](Step& self) {
        self.writer().put(text(name, "name"), payload_from(type, data, count, keep),
                          block_from(block), self.options(options));
    });
}

int cistern_put_strings(cistern_writer* step, const char* name, const char* const* strings,
                        size_t count, const cistern_block* block, const char* options) {
    return locally(step, {"dataset", name}, [&](Step& self) {
        self.writer().put(text(name, "name"), cistern::copy(texts(strings, count, "strings")),
                          block_from(block), self.options(options));
    });
}

int cistern_flush(cistern_writer* step) {
    return guarded([&] { required(step, "step").step->writer().flush(); });
}

int cistern_commit(cistern_writer* step) { return finish(step, &Writer::commit); }

int cistern_commit_async(cistern_writer* step) { return finish(step, &Writer::commit_async); }

int cistern_abandon(cistern_writer* step) { return finish(step, &Writer::abandon); }

int cistern_set_time(cistern_writer* step, double time, const char* units) {
    return locally(step, {"set_time", nullptr},
                   [&](Step& self) { self.writer().set_time(time, text_or_empty(units)); });
}

int cistern_declare(cistern_writer* step, const char* name, const cistern_type* type, int axes,
                    const int64_t* shape, const char* options) {
    return locally(step, {"dataset", name}, [&](Step& self) {
        self.writer().declare(text(name, "name"), type_from(type).element,
                              shape_of(axes, shape, "shape"), self.options(options));
    });
}

int cistern_resize(cistern_writer* step, const char* name, int axes, const int64_t* shape) {
    return locally(step, {"dataset", name}, [&](Step& self) {
        self.writer().resize(text(name, "name"), shape_of(axes, shape, "shape"));
    });
}

int cistern_remove(cistern_writer* step, const char* path) {
    return locally(step, {"remove", path},
                   [&](Step& self) { self.writer().remove(text(path, "path")); });
}

int cistern_remove_if_present(cistern_writer* step, const char* path) {
    return locally(step, {"remove", path},
                   [&](Step& self) { self.writer().remove_if_present(text(path, "path")); });
}

int cistern_reuse(cistern_writer* step, const char* path, int64_t iteration) {
    return locally(step, {"reuse", path}, [&](Step& self) {
        self.writer().reuse(text(path, "path"), not_negative(iteration, "iteration"));
    });
}

int cistern_reject(cistern_writer* step, const char* reason) {
    return locally(step, {"reject", nullptr},
                   [&](Step& self) { self.writer().reject(text(reason, "reason")); });
}

int cistern_tally(cistern_writer* step, const char* name, int64_t value, int64_t* before,
                  int64_t* total, int64_t* largest) {
    return collectively(step, {"tally", name}, [&](Step& self) {
        required(before, "before");
        required(total, "total");
        required(largest, "largest");
        const Tally tally = self.writer().tally(text(name, "name"), not_negative(value, "value"));
        *total = to_signed(tally.total);  // If any is too large, this one is, on all ranks.
        *before = to_signed(tally.before);
        *largest = to_signed(tally.largest);
    });
}

int cistern_set_attribute(cistern_writer* step, const char* path, const char* name,
                          const cistern_type* type, const void* value) {
    return set_attribute(step, path, name, [&] { return value_from(type, value); });
}

int cistern_set_array_attribute(cistern_writer* step, const char* path, const char* name,
                                const cistern_type* type, const void* values, int axes,
                                const int64_t* shape) {
    return set_attribute(step, path, name,
                         [&] { return value_from(type, values, shape_of(axes, shape, "shape")); });
}

int cistern_set_string_attribute(cistern_writer* step, const char* path, const char* name,
                                 const char* text) {
    return set_attribute(step, path, name, [&] { return to_value(c::text(text, "text")); });
}

int cistern_set_strings_attribute(cistern_writer* step, const char* path, const char* name,
                                  const char* const* strings, size_t count) {
    return set_attribute(step, path, name,
                         [&] { return to_value(texts(strings, count, "strings")); });
}

int cistern_remove_attribute(cistern_writer* step, const char* path, const char* name) {
    return locally(step, {"attribute", name}, [&](Step& self) {
        if (const auto owner = attribute_path(path)) {
            self.writer().remove_attribute(*owner, text(name, "name"));
        } else {
            self.writer().remove_file_attribute(text(name, "name"));
        }
    });
}

int cistern_write_slice(cistern_writer* step, const char* name, const cistern_type* type,
                        const void* data, size_t count, const cistern_block* block, int cuts,
                        const int* cut_axes, const int64_t* cut_indices, const char* options) {
    return collectively(step, {"dataset", name}, [&](Step& self) {
        write_slice(self.writer(), text(name, "name"), buffer_from(type, data, count),
                    block_from(block), cuts_from(cuts, cut_axes, cut_indices),
                    self.options(options));
    });
}

int cistern_write_coarsened(cistern_writer* step, const char* name, const cistern_type* type,
                            const void* data, size_t count, const cistern_block* block, int axes,
                            const int64_t* factors, const char* options) {
    return collectively(step, {"dataset", name}, [&](Step& self) {
        write_coarsened(self.writer(), text(name, "name"), buffer_from(type, data, count),
                        block_from(block), shape_of(axes, factors, "factors"),
                        self.options(options));
    });
}

int cistern_put_components(cistern_writer* step, size_t components, const char* const* names,
                           int order, const cistern_type* type, const void* data, size_t count,
                           const cistern_block* block, const char* options, int keep) {
    return locally(step, {"components", nullptr}, [&](Step& self) {
        const std::vector<std::string_view> all = texts(names, components, "names");
        put_components(self.writer(), {all.begin(), all.end()},
                       payload_from(type, data, count, keep), order_from(order), block_from(block),
                       self.options(options));
    });
}
