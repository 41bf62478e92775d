#include "write/routing/writing.hpp"

#include "base/message.hpp"
#include "write/plan/merge.hpp"
#include "write/routing/agreement.hpp"
#include "write/routing/slabs.hpp"

#include <array>

namespace cistern::routing {
namespace {

using layout::IndexedBlock;
using layout::View;
using Part = plan::QueuedRows;

/// Runs local work, and has what it throws name the dataset.
template <class Work>
decltype(auto) about(std::string_view dataset, const Work& work) {
    try {
        return work();
    } catch (const Error&) {
        plan::rethrow_about(dataset, Error::no_rank);
    }
}

Description describe(const Part& part) {
    return {part.data.buffer.type, part.block.global,
            part.block.is_shared || part.block.ids->size() == 0};
}

/// The ids of several blocks, one list after the other. They are kept, and with them their
/// delivery.
std::shared_ptr<const RowIds> joined_ids(const std::vector<Part>& parts) {
    if (parts.size() == 1) {
        return parts.front().block.ids;
    }
    std::vector<std::uint64_t> serials;
    serials.reserve(parts.size());
    for (const Part& part : parts) {
        serials.push_back(part.block.ids->serial());
    }
    const auto join = [&] {
        std::vector<std::uint64_t> all;
        for (const Part& part : parts) {
            const RowIds& ids = *part.block.ids;
            const std::size_t first = all.size();
            all.resize(first + ids.size());
            for (std::size_t index = 0; index < ids.size(); ++index) {
                all[first + (ids.positions().empty() ? index : ids.positions()[index])] =
                    ids.sorted()[index];
            }
        }
        return std::make_shared<const RowIds>(std::move(all), false);
    };
    if (parts.empty()) {
        return join();
    }
    return with_cache(*parts.front().block.ids, [&](Cache& cache) {
        if (cache.joined_serials != serials) {
            cache.joined = join();
            cache.joined_serials = serials;
        }
        return cache.joined;
    });
}

/// All of this rank's rows of a dataset as one block, of the agreed type. It is a copy unless they
/// are that already.
Part as_one_part(std::vector<Part> parts, const Description& description) {
    const std::size_t element_bytes = description.type.size();
    if (parts.size() == 1 && parts.front().data.buffer.type.size() == element_bytes) {
        return std::move(parts.front());
    }
    IndexedBlock block{joined_ids(parts), description.is_shared, description.shape, {}};
    block.ids->check(description.shape[0]);
    Shape shape = description.shape;
    shape[0] = block.ids->size();
    block.memory = View::dense(shape, element_bytes);

    std::vector<std::byte> bytes(shape.elements() * element_bytes);
    std::byte* next = bytes.data();
    for (const Part& part : parts) {
        const View& from = part.block.memory;
        View to = View::dense(from.shape, element_bytes);
        to.element_bytes = from.element_bytes;  // Shorter strings keep the zeros behind them.
        layout::copy(part.data.buffer.data, from, next, to);
        next += from.shape.elements() * element_bytes;
    }
    return {detail::own(description.type, std::move(bytes)), std::move(block)};
}

[[noreturn]] void refuse(const Duplicate& duplicate) {
    const std::string ranks =
        duplicate.first_rank == duplicate.second_rank
            ? concat("by rank ", duplicate.first_rank)
            : concat("by rank ", duplicate.first_rank, " and by rank ", duplicate.second_rank);
    throw UsageError(concat("id ", duplicate.id, " is given twice, ", ranks,
                            "; to let the lowest rank's row count, make every block shared()"));
}

/// Local. The element that this rank would fill a dataset's gaps with, given that it has queued
/// `parts` indexed blocks for it. Any further block may lie in a gap.
std::vector<std::byte> own_gap_element(const std::string& name, const Type& type, std::size_t parts,
                                       const plan::Queue& queue, const GapElement& gap_element) {
    const auto entry = queue.requests().datasets.find(name);
    if (entry == queue.requests().datasets.end()) {
        return gap_element(name, type, {});
    }
    const auto& [spec, contribution] = entry->second;
    const bool has_other_blocks = contribution && contribution->blocks > parts;
    return has_other_blocks ? std::vector<std::byte>() : gap_element(name, type, spec);
}

/// Collective.
void send_dataset(const comm::Communicator& comm, const std::string& name,
                  const Description& description, std::vector<Part> parts, plan::Queue& queue,
                  const GapElement& gap_element) {
    const DatasetOptions options = parts.empty() ? DatasetOptions() : parts.front().options;
    std::optional<Part> part;
    std::vector<std::byte> gap;
    comm.together([&] {
        gap = own_gap_element(name, description.type, parts.size(), queue, gap_element);
        about(name, [&] { part = as_one_part(std::move(parts), description); });
    });
    std::array<std::uint64_t, 1> must_leave_gaps{gap.empty() ? 1U : 0U};
    comm.maximise(must_leave_gaps);
    if (must_leave_gaps[0] != 0) {
        gap.clear();
    }
    const IndexedBlock& block = part->block;
    const std::shared_ptr<const Delivery> delivery = delivery_for(comm, *block.ids);

    const std::size_t row_bytes = block.row_elements() * description.type.size();
    std::optional<layout::RowArray> given;
    std::optional<layout::RowArray> owned;
    std::optional<Slabs> slabs;
    Outcome outcome;
    attempt(outcome, [&] {
        about(name, [&] {
            if (delivery->duplicate && !description.is_shared) {
                refuse(*delivery->duplicate);
            }
            given.emplace(block.memory);
            owned.emplace(row_bytes);
            slabs.emplace(*delivery, row_bytes, std::move(gap));
        });
    });
    if (outcome && delivery->duplicate && !description.is_shared) {
        outcome->rank =
            delivery->duplicate->second_rank;  // Not this rank, which has only found it.
    }
    comm.agree(outcome);

    exchange(
        comm, row_bytes,
        {delivery->given,
         [&](std::size_t first, std::size_t count, std::byte* packed) {
             given->gather(part->data.buffer.data, {block.ids->positions(), first, count}, packed);
         }},
        {delivery->owned, [&](std::size_t first, std::size_t count, const std::byte* packed) {
             owned->scatter(packed, {delivery->slots, first, count}, slabs->data());
         }});
    comm.together([&] {
        const std::byte* next = slabs->data();
        for (const RowRun& rows : slabs->spread()) {
            const Buffer buffer{description.type, next, rows.count * block.row_elements()};
            queue.put(name, {buffer, slabs->owner()}, block.rows(rows.first, rows.count), options);
            next += rows.count * row_bytes;
        }
    });
}

}  // namespace

void send_rows(const comm::Communicator& comm, plan::Queue& queue, const GapElement& gap_element) {
    std::map<std::string, std::vector<Part>> datasets = queue.take_indexed();
    Descriptions mine;
    comm.together([&] {
        for (const auto& entry : datasets) {
            const std::vector<Part>& parts = entry.second;
            Description& merged = mine.emplace(entry.first, describe(parts.front())).first->second;
            for (const Part& part : parts) {
                about(entry.first, [&] { merged.merge(describe(part), "in an earlier call"); });
            }
        }
    });
    for (const auto& [name, description] : agree_on(comm, std::move(mine))) {
        send_dataset(comm, name, description, std::move(datasets[name]), queue, gap_element);
    }
}

}  // namespace cistern::routing
