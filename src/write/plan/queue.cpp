#include "write/plan/queue.hpp"

#include "base/byte_order.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/type_node.hpp"
#include "format/encode/datatype.hpp"
#include "write/config/validate.hpp"
#include "write/plan/merge.hpp"
#include "write/plan/source.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {
namespace {

template <class Work>
decltype(auto) about(std::string_view dataset, Work work) {
    try {
        return work();
    } catch (const Error&) {
        rethrow_about(dataset, Error::no_rank);
    }
}

DatasetSpec typed_spec(const Type& given, const DatasetOptions& options) {
    const Type& type = native_of(given);
    if (!is_writable(type)) {
        throw UsageError(concat("expected a type that can be written, received ", type));
    }
    format::check(type);
    if (options.chunks) {
        options.chunks->shape.validate("the chunk shape");
    }
    if (options.store_as || options.tolerance || options.significant_bits || options.fill) {
        config::validate(options);  // Only valid ones can be sent to other ranks, and compared.
    }
    DatasetSpec spec{type, options};
    if (spec.options.fill) {  // Options are compared as bytes.
        Value& fill = spec.options.fill->value;
        clear_padding(padding_of(fill.type), fill.type.size(), fill.bytes.data(),
                      fill.shape.elements());
    }
    return spec;
}

void add_block(std::optional<layout::Contribution>& contribution, const layout::LocalBlock& block) {
    const Shape& shape = block.box.shape;
    layout::Contribution kind{block.placement, block.frame, shape.size(), {}};
    if (!contribution || contribution->is_blank()) {
        contribution = std::move(kind);
    } else if (block.placement == layout::Placement::joined &&
               std::ranges::all_of(shape, [](std::uint64_t extent) { return extent == 0; })) {
        return;  // It is blank.
    } else {
        contribution->check_same_kind(kind, "in an earlier call");
    }
    const bool is_absent_scalar = shape.empty() && block.memory.shape.elements() == 0;
    if (!is_absent_scalar) {
        contribution->add(block.box, block.is_shared);
    }
}

SharedSpec share(DatasetSpec spec) { return std::make_shared<const DatasetSpec>(std::move(spec)); }

/// A shared block may lose a part, and what is left of a flattened one is no box in its memory.
void pack_flat(Payload& data, layout::LocalBlock& block) {
    const Type type = native_of(data.buffer.type);
    std::vector<std::byte> bytes(block.box.shape.elements() * type.size());
    SourceBlock(data, block.memory, block.box).pack(block.box, bytes.data());
    data = detail::own(type, std::move(bytes));
    block.memory = layout::View::dense(block.box.shape, type.size());
}

}  // namespace

SharedSpec Queue::spec_for(const Type& type, const DatasetOptions& options) {
    constexpr std::size_t most_recent_specs = 16;
    for (const SharedSpec& spec : recent_specs_) {
        if (*spec->type == native_of(type) && spec->options == options) {
            return spec;
        }
    }
    if (recent_specs_.size() == most_recent_specs) {
        recent_specs_.clear();
    }
    return recent_specs_.emplace_back(share(typed_spec(type, options)));
}

Queue::Datasets::value_type& Queue::add(std::string_view name, const SharedSpec& spec) {
    if (!last_named_ || (*last_named_)->first != name) {
        std::string path = normal_path(name);
        if (path.empty()) {
            throw UsageError("expected a name, received none");
        }
        Datasets& datasets = requests_.datasets;
        last_named_ = datasets.try_emplace(last_named_.value_or(datasets.end()), std::move(path));
    }
    merge_into((*last_named_)->second.spec, spec, "in an earlier call");
    return **last_named_;
}

const std::string& Queue::put(std::string_view name, Payload data, const Block& block,
                              const DatasetOptions& options) {
    if (block.spec().ids && !data.error) {
        return put_indexed(name, std::move(data), block, options);
    }
    return about(name, [&]() -> const std::string& {
        if (data.error) {
            std::rethrow_exception(data.error);
        }
        if (!data.buffer.axes.empty()) {
            data = layout::viewable_as(std::move(data), block);
        }
        const Buffer& buffer = data.buffer;
        SharedSpec spec = spec_for(buffer.type, options);
        if (buffer.data == nullptr && buffer.count > 0) {
            throw UsageError(
                concat("expected ", buffer.count, " elements, received a null pointer"));
        }
        layout::LocalBlock local = layout::resolve(block, buffer);
        const std::uint64_t bytes = local.memory.shape.elements() * native_of(buffer.type).size();
        if (local.box.shape.empty() && bytes > 0) {
            DatasetSpec own = *spec;
            SourceBlock(data, local.memory, local.box)
                .pack(local.box,
                      reinterpret_cast<std::byte*>(own.scalar.emplace(bytes, '\0').data()));
            spec = share(std::move(own));
        }

        if (local.is_shared && bytes > 0 && local.memory.shape != local.box.shape) {
            pack_flat(data, local);
        }

        auto& [path, entry] = add(name, spec);
        add_block(entry.contribution, local);
        if (bytes > 0) {
            has_borrowed_ = has_borrowed_ || !data.owner;
            entry.blocks.push_back({std::move(data), std::move(local.memory)});
            bytes_ += bytes;
        }
        return path;
    });
}

const std::string& Queue::put_indexed(std::string_view name, Payload data, const Block& block,
                                      const DatasetOptions& options) {
    const Buffer& buffer = data.buffer;
    layout::IndexedBlock rows = about(name, [&] {
        if (!is_native(buffer.type)) {  // Rows travel between ranks as their bytes.
            data =
                detail::own(native_of(buffer.type), to_native(buffer.type, detail::pack(buffer)));
        }
        data = layout::viewable_as(std::move(data), block);
        return layout::resolve_indexed(block, buffer.data, buffer);
    });
    // An empty block has the name, type and options checked, and makes a dataset that gets no rows.
    const std::string& path =
        put(name, {{buffer.type}, nullptr}, rows.place(rows.rows(0, 0)), options);
    indexed_bytes_ += rows.memory.shape.elements() * buffer.type.size();
    indexed_[path].push_back({std::move(data), std::move(rows), options});
    return path;
}

std::map<std::string, std::vector<QueuedRows>> Queue::take_indexed() {
    indexed_bytes_ = 0;
    return std::exchange(indexed_, {});
}

void Queue::declare(std::string_view name, const Type& type, const Shape& shape,
                    const DatasetOptions& options) {
    about(name, [&] {
        shape.validate("the shape");
        DatasetSpec spec = typed_spec(type, options);
        spec.declared = shape;
        add(name, share(std::move(spec)));
    });
}

void Queue::resize(std::string_view name, const Shape& shape) {
    about(name, [&] {
        shape.validate("the shape");
        // Of several shapes the last counts, which no merge would allow.
        SharedSpec& spec = add(name, share({})).second.spec;
        DatasetSpec resized = *spec;
        resized.resized = shape;
        spec = share(std::move(resized));
    });
}

void Queue::remove(std::string path, bool must_exist) {
    if (path.empty()) {
        throw UsageError("remove: expected the name of a dataset or a group, received none");
    }
    requests_.removals[std::move(path)] |= must_exist;
}

void Queue::reuse(std::string_view path, std::uint64_t iteration) {
    about(path, [&] { add(path, share({.reused = iteration})); });
}

void Queue::name_call(std::string call, std::uint64_t tally) {
    requests_.call = std::move(call);
    tally_ = tally;
}

bool Queue::empty() const noexcept {
    return requests_.datasets.empty() && requests_.removals.empty() && requests_.call.empty();
}

std::vector<QueuedBlock> Queue::take_blocks(const std::string& name) {
    // The names are asked for in their order.
    Datasets& datasets = requests_.datasets;
    const bool is_first = !datasets.empty() && datasets.begin()->first == name;
    last_named_.reset();
    auto entry = is_first ? datasets.extract(datasets.begin()) : datasets.extract(name);
    return entry ? std::move(entry.mapped().blocks) : std::vector<QueuedBlock>();
}

}  // namespace cistern::plan
