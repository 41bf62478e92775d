#include "write/routing/writing.hpp"

#include "base/message.hpp"
#include "write/plan/merge.hpp"
#include "write/routing/agreement.hpp"
#include "write/routing/slabs.hpp"

#include <algorithm>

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
    return {part.data.buffer.type, part.block.global, part.block.axis,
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
    const std::size_t axis = description.axis;
    IndexedBlock block{joined_ids(parts), description.is_shared, description.shape, {}, axis};
    block.ids->check(description.shape[axis]);
    block.memory = View::dense(block.with_rows(block.ids->size()), element_bytes);

    std::vector<std::byte> bytes(block.memory.shape.elements() * element_bytes);
    std::uint64_t next = 0;
    for (const Part& part : parts) {
        const View& from = part.block.memory;
        View to = block.memory.part(block.rows(next, from.shape[axis]));
        to.element_bytes = from.element_bytes;  // Shorter strings keep the zeros behind them.
        layout::copy(part.data.buffer.data, from, bytes.data(), to);
        next += from.shape[axis];
    }
    return {detail::own(description.type, std::move(bytes)), std::move(block),
            parts.empty() ? DatasetOptions() : parts.front().options};
}

[[noreturn]] void refuse(const Duplicate& duplicate) {
    const std::string ranks =
        duplicate.first_rank == duplicate.second_rank
            ? concat("by rank ", duplicate.first_rank)
            : concat("by rank ", duplicate.first_rank, " and by rank ", duplicate.second_rank);
    throw UsageError(concat("id ", duplicate.id, " is given twice, ", ranks,
                            "; to let the lowest rank's row count, make every block shared()"),
                     duplicate.second_rank);  // Not this rank, which has only found it.
}

/// Local. The element that this rank would fill a dataset's gaps with, given that it has queued
/// `parts` indexed blocks for it. Any further block may lie in a gap.
std::vector<std::byte> own_gap_element(const std::string& name, const Type& type, std::size_t parts,
                                       const plan::Queue& queue, const GapElement& gap_element) {
    const auto entry = queue.requests().datasets.find(name);
    if (entry == queue.requests().datasets.end()) {
        return gap_element(name, type, {});
    }
    const auto& [spec, contribution, blocks] = entry->second;
    const bool has_other_blocks = contribution && contribution->blocks > parts;
    return has_other_blocks ? std::vector<std::byte>() : gap_element(name, type, *spec);
}

/// One dataset of the round, as this rank has it.
struct Cargo {
    const std::string& name;
    const Description& description;
    Part part;
    std::vector<std::byte> gap_element;

    [[nodiscard]] std::size_t row_bytes() const {
        return part.block.row_elements() * description.type.size();
    }
};

/// Datasets whose rows have the same size and the same ids on every rank. They travel together, as
/// if they were the layers of one.
using Convoy = std::vector<const Cargo*>;

/// Any two pairs of numbers give results that look unrelated; after SplitMix64.
std::uint64_t scramble(std::uint64_t serial, int rank) {
    std::uint64_t bits = serial + (static_cast<std::uint64_t>(rank) + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

/// Collective. The convoys are in the same order on all ranks. It also takes a dataset's gap
/// element away, unless every rank has one.
std::vector<Convoy> form_convoys(const comm::Communicator& comm, std::vector<Cargo>& cargoes) {
    std::vector<std::uint64_t> sums;
    for (const Cargo& cargo : cargoes) {
        sums.push_back(scramble(cargo.part.block.ids->serial(), comm.rank()));
        sums.push_back(cargo.gap_element.empty() ? 1 : 0);
    }
    comm::check(MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()),
                              MPI_UINT64_T, MPI_SUM, comm.handle()));
    std::vector<Convoy> convoys;
    std::map<std::pair<std::uint64_t, std::size_t>, std::size_t> numbers;
    for (std::size_t index = 0; index < cargoes.size(); ++index) {
        Cargo& cargo = cargoes[index];
        if (sums[2 * index + 1] != 0) {
            cargo.gap_element.clear();
        }
        const auto known =
            numbers.try_emplace({sums[2 * index], cargo.row_bytes()}, numbers.size());
        convoys.resize(numbers.size());
        convoys[known.first->second].push_back(&cargo);
    }
    return convoys;
}

/// Both ends of a convoy's way on one rank: the rows that it has, and the range that it owns.
class Transfer {
public:
    Transfer(const Convoy& convoy, const Delivery& delivery)
        : delivery_(delivery),
          owned_(convoy.front()->row_bytes()),
          order_(*convoy.front()->part.block.ids, owned_.row_bytes(),
                 layout::IdOrder::Direction::gather) {
        std::size_t bytes = 0;
        for (const Cargo* cargo : convoy) {
            const IndexedBlock& block = cargo->part.block;
            const Slabs slabs(delivery, block.layers(), owned_.row_bytes(), cargo->gap_element);
            ends_.push_back({cargo, {block.memory, block.axis}, slabs, layers_, bytes});
            layers_ += block.layers();
            bytes += (block.layers() * slabs.layer_bytes() + alignment - 1) / alignment * alignment;
        }
        data_ = storage_->get(bytes).data();
    }

    /// Collective.
    void send(const comm::Communicator& comm) {
        const auto gather = [&](std::uint64_t layer, std::size_t first, std::size_t count,
                                std::byte* packed) {
            const Ends& ends = ends_of(layer);
            const std::byte* const data = ends.cargo->part.data.buffer.data;
            order_.gather(ends.given, ends.given.layer(data, layer - ends.first_layer), first,
                          count, packed);
        };
        const auto scatter = [&](std::uint64_t layer, std::size_t first, std::size_t count,
                                 const std::byte* packed) {
            const Ends& ends = ends_of(layer);
            owned_.scatter(
                packed, {delivery_.slots, first, count},
                data_ + ends.start + (layer - ends.first_layer) * ends.slabs.layer_bytes());
        };
        exchange(comm, owned_.row_bytes(), layers_, {delivery_.given, gather},
                 {delivery_.owned, scatter});
    }

    /// Queues what has arrived, as placed blocks.
    void unload(plan::Queue& queue) const {
        for (const Ends& ends : ends_) {
            const auto& [name, description, part, gap_element] = *ends.cargo;
            const std::size_t rows = ends.slabs.rows();
            const Buffer buffer{description.type, data_ + ends.start,
                                part.block.with_rows(rows).elements()};
            std::uint64_t next = 0;
            for (const auto& [first, count] : ends.slabs.spread(data_ + ends.start)) {
                queue.put(name, {buffer, storage_},
                          part.block.place(part.block.rows(first, count), next, rows),
                          part.options);
                next += count;
            }
        }
    }

private:
    static constexpr std::size_t alignment = alignof(std::max_align_t);

    struct Ends {
        const Cargo* cargo;
        layout::RowArray given;
        Slabs slabs;
        std::uint64_t first_layer;  ///< Among those of the convoy.
        std::size_t start;          ///< Of its slabs, in `data_`.
    };

    [[nodiscard]] const Ends& ends_of(std::uint64_t layer) const {
        return *std::prev(std::ranges::upper_bound(ends_, layer, {}, &Ends::first_layer));
    }

    const Delivery& delivery_;
    layout::RowArray owned_;
    layout::IdOrder order_;
    std::vector<Ends> ends_;
    std::uint64_t layers_ = 0;
    std::shared_ptr<Scratch> storage_ = std::make_shared<Scratch>();
    std::byte* data_ = nullptr;
};

/// Collective.
void send_convoy(const comm::Communicator& comm, const Convoy& convoy, plan::Queue& queue) {
    const std::shared_ptr<const Delivery> delivery =
        delivery_for(comm, *convoy.front()->part.block.ids);
    std::optional<Transfer> transfer;
    comm.together([&] {
        for (const Cargo* cargo : convoy) {
            if (delivery->duplicate && !cargo->description.is_shared) {
                about(cargo->name, [&] { refuse(*delivery->duplicate); });
            }
        }
        about(convoy.front()->name, [&] { transfer.emplace(convoy, *delivery); });
    });
    transfer->send(comm);
    comm.together([&] { transfer->unload(queue); });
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
    const Descriptions all = agree_on(comm, std::move(mine));
    std::vector<Cargo> cargoes;
    comm.together([&] {
        for (const auto& entry : all) {
            const auto& [name, description] = entry;
            std::vector<Part>& parts = datasets[name];
            std::vector<std::byte> gap =
                own_gap_element(name, description.type, parts.size(), queue, gap_element);
            Part part = about(name, [&] { return as_one_part(std::move(parts), entry.second); });
            cargoes.push_back({name, description, std::move(part), std::move(gap)});
        }
    });
    for (const Convoy& convoy : form_convoys(comm, cargoes)) {
        send_convoy(comm, convoy, queue);
    }
}

}  // namespace cistern::routing
