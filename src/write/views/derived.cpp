#include "write/views/derived.hpp"

#include "base/message.hpp"
#include "write/collector/iteration.hpp"
#include "write/layout/arrange.hpp"

namespace cistern::views {
namespace {

layout::LocalBlock resolve(const Payload& payload, const Block& block) {
    if (payload.error) {
        std::rethrow_exception(payload.error);
    }
    const Buffer& data = payload.buffer;
    if (data.data == nullptr && data.count > 0) {
        throw UsageError(concat("expected ", data.count, " elements, received a null pointer"));
    }
    if (block.spec().flat) {
        throw UsageError("expected a block that keeps its axes, received a flattened one");
    }
    layout::LocalBlock local = layout::resolve(block, data);
    if (local.memory.shape.size() > 1 && local.memory.shape != local.box.shape) {
        throw UsageError(concat("expected a block of the strided array's shape ",
                                local.memory.shape, ", received ", local.box.shape));
    }
    return local;
}

layout::Decomposition arrange(const RankBuffers& blocks) {
    layout::Arranger arranger(static_cast<int>(blocks.size()));
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
        Unpacker in(blocks[rank]);
        layout::Contribution one{in.choice<layout::Placement>(), in.shape(), in.number(), {}};
        const Box box{in.shape(), in.shape()};
        one.add(box, in.flag());
        arranger.add(static_cast<int>(rank), one);
    }
    return arranger.finish();
}

/// Collective.
SpreadField locate(const comm::Communicator& comm, const Payload& data, const Block& block) {
    layout::LocalBlock own;
    comm.together([&] { own = resolve(data, block); });
    Packer out;
    out.choice(own.placement).shape(own.frame).number(own.box.shape.size());
    out.shape(own.box.offset).shape(own.box.shape).flag(own.is_shared);
    const RankBuffers all = comm.all_gather(out.bytes());

    SpreadField field{comm, {}, {}, false, own.memory};
    comm.together([&] {
        const layout::Decomposition whole = arrange(all);
        const Shape zeros = Shape::filled(whole.shape.size(), 0);
        field.shape = whole.shape;
        field.is_covered = whole.covers_all();
        field.boxes.assign(all.size(), {zeros, zeros});
        for (std::size_t index = 0; index < whole.blocks.size(); ++index) {
            const int rank = whole.blocks.ranks()[index];
            Box& box = field.boxes[static_cast<std::size_t>(rank)];
            if (box.shape.elements() > 0 && whole.origins) {
                throw UsageError("expected a shared block of which lower ranks leave one box",
                                 rank);
            }
            box = whole.blocks.box(index);
        }
        if (own.is_shared && field.own_box().shape.elements() > 0) {
            field.memory = own.memory.part(field.own_box(), own.box.offset);
        }
    });
    return field;
}

}  // namespace

void write_derived(Writer& step, std::string_view name, const std::string& call,
                   const Payload& data, const Block& block, const DatasetOptions& options,
                   const std::function<Derived(const SpreadField&)>& derive) {
    const std::string what = concat(call, " for ", quote(name));
    // Only once all ranks are known to be here may they talk outside the Writer's own rounds.
    const std::uint64_t callers = step.tally(what, 1).total;
    const comm::Communicator& comm = step.iteration().comm();
    Outcome outcome;
    attempt(outcome, [&] {
        if (std::cmp_not_equal(callers, comm.size())) {
            throw UsageError(concat("expected a call on all ", comm.size(), " ranks, but ", callers,
                                    " made it"));
        }
        Derived derived = derive(locate(comm, data, block));
        step.put(name, std::move(derived.data), derived.block, options);
    });
    if (outcome && (outcome->rank == comm.rank() || outcome->rank == Error::no_rank)) {
        step.reject(outcome->in(what).message);
    }
    step.flush();
}

}  // namespace cistern::views
