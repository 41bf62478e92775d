#include "collector/queue.hpp"

#include "core/message.hpp"
#include "core/path.hpp"
#include "engine/source.hpp"
#include "layout/plan.hpp"

#include <cistern/error.hpp>

namespace cistern::collector {
namespace {

template <class Work>
decltype(auto) about(std::string_view dataset, Work work) {
    try {
        return work();
    } catch (const Error&) {
        layout::rethrow_about(dataset, Error::no_rank);
    }
}

layout::Wish typed_wish(const Type& type, const DatasetOptions& options) {
    if (!is_writable(type)) {
        throw UsageError(concat("expected a type that can be written, received ", type));
    }
    if (options.chunks) {
        options.chunks->shape.validate("the chunk shape");
    }
    return {type, options};
}

void add_block(std::optional<layout::Offer>& offer, const layout::LocalBlock& block) {
    layout::Offer next{block.placement, block.frame, block.box.shape.size(), {}};
    const bool is_absent_scalar = next.axes == 0 && block.memory.shape.elements() == 0;
    if (!is_absent_scalar) {
        next.add(block.box);
    }
    if (!offer || offer->is_blank()) {
        offer = std::move(next);
    } else if (!next.is_blank()) {
        offer->check_same_kind(next, "in an earlier call");
        if (!is_absent_scalar) {
            offer->add(block.box);
        }
    }
}

}  // namespace

Queue::Entry& Queue::add(std::string_view name, const layout::Wish& wish) {
    std::string path = normal_path(name);
    if (path.empty()) {
        throw UsageError("expected a name, received none");
    }
    Entry& entry = *record_.datasets.try_emplace(std::move(path)).first;
    entry.second.wish.merge(wish, "in an earlier call");
    return entry;
}

const std::string& Queue::put(std::string_view name, Payload data, const Block& block,
                              const DatasetOptions& options) {
    return about(name, [&]() -> const std::string& {
        const Buffer& buffer = data.buffer;
        layout::Wish wish = typed_wish(buffer.type, options);
        if (buffer.data == nullptr && buffer.count > 0) {
            throw UsageError(
                concat("expected ", buffer.count, " elements, received a null pointer"));
        }
        layout::LocalBlock local =
            layout::resolve(block, buffer.count, buffer.type.size(), buffer.stride_bytes);
        const std::uint64_t bytes = local.memory.shape.elements() * buffer.type.size();
        if (local.box.shape.empty() && bytes > 0) {
            engine::Source(data, local.memory, local.box)
                .pack(local.box,
                      reinterpret_cast<std::byte*>(wish.scalar.emplace(bytes, '\0').data()));
        }

        auto& [path, entry] = add(name, wish);
        add_block(entry.offer, local);
        if (bytes > 0) {
            has_borrowed_ = has_borrowed_ || !data.owner;
            blocks_[path].push_back({std::move(data), std::move(local.memory)});
            bytes_ += bytes;
        }
        return path;
    });
}

void Queue::declare(std::string_view name, const Type& type, const Shape& shape,
                    const DatasetOptions& options) {
    about(name, [&] {
        shape.validate("the shape");
        layout::Wish wish = typed_wish(type, options);
        wish.declared = shape;
        add(name, wish);
    });
}

void Queue::resize(std::string_view name, const Shape& shape) {
    about(name, [&] {
        shape.validate("the shape");
        add(name, {}).second.wish.resized = shape;
    });
}

void Queue::remove(std::string path) {
    if (path.empty()) {
        throw UsageError("remove: expected the name of a dataset or a group, received none");
    }
    record_.removals.insert(std::move(path));
}

void Queue::focus_on(std::string call, std::uint64_t tally) {
    record_.focus = std::move(call);
    record_.tally = tally;
}

bool Queue::empty() const noexcept {
    return record_.datasets.empty() && record_.removals.empty() && record_.focus.empty();
}

std::vector<QueuedBlock> Queue::take_blocks(const std::string& name) {
    auto entry = blocks_.extract(name);
    return entry ? std::move(entry.mapped()) : std::vector<QueuedBlock>();
}

}  // namespace cistern::collector
