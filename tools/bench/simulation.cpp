#include "simulation.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/sys/striping.hpp"
#include "format/encode/encode.hpp"
#include "format/seal/read_back.hpp"
#include "format/seal/table_writer.hpp"
#include "workload.hpp"
#include "write/engine/direct/chunk_index.hpp"
#include "write/plan/schedule.hpp"

#include <cmath>
#include <deque>

namespace bench {
namespace {

using namespace cistern;
using engine::direct::AddressPlanner;
using engine::direct::ChunkIndex;
using engine::direct::DatasetAddresses;

constexpr std::uint64_t kinds = 2;

transport::WriteRules rules_for(const SimulatedJob& job) {
    return {.stripe_bytes = job.objects == 0 ? 4 * MiB : sys::lustre_stripe_bytes(job.nodes),
            .objects = job.objects};
}

layout::NodeMap make_nodes(const SimulatedJob& job) {
    const std::uint64_t per_node = (job.ranks + job.nodes - 1) / job.nodes;
    std::vector<int> lowest_ranks(job.ranks);
    for (std::uint64_t rank = 0; rank < job.ranks; ++rank) {
        lowest_ranks[rank] = static_cast<int>(rank / per_node * per_node);
    }
    return layout::NodeMap(lowest_ranks);
}

/// What a rank queues in one call. Its data is never read.
plan::Queue queue_of(const SimulatedJob& job, std::uint64_t rank, std::uint64_t call) {
    static const std::byte data{};
    const double mean = std::max(
        8.0, job.terabytes * 1e12 / sizeof(float) / static_cast<double>(job.ranks * job.writes));
    const auto side = static_cast<std::uint64_t>(std::cbrt(mean));
    const Shape tile{static_cast<std::uint64_t>(std::ceil(mean / static_cast<double>(side * side))),
                     side, side};
    const auto particles =
        static_cast<std::uint64_t>(mean * (0.9 + static_cast<double>(rank * 7919 % 201) / 1000));
    const auto [nz, ny, nx] = process_grid(job.ranks);
    const bool is_field = call % kinds == 0;
    plan::Queue queue;
    queue.put(std::to_string(call),
              {{type_of<float>(), &data, is_field ? tile.elements() : particles, 0}, nullptr},
              is_field ? tiled({nz, ny, nx}, tile) : joined(), {});
    return queue;
}

plan::MergedRequests merge(const plan::PackedRequests& own) {
    const plan::RankGroup all{own.descriptions};
    return plan::merge_descriptions({&all, 1}, 0);
}

/// The result of the gather in the first round with a decomposition.
RankBuffers gather_contributions(const SimulatedJob& job, std::uint64_t call) {
    RankBuffers all;
    for (std::uint64_t rank = 0; rank < job.ranks; ++rank) {
        const plan::PackedRequests own = plan::encode(queue_of(job, rank, call).requests());
        all.push_back(plan::pack_missing(merge(own), own));
    }
    return all;
}

/// The chunks that the ranks tell rank 0 of, and its answers. Every rank names all that its block
/// touches, which is at least as many as it writes.
struct ChunkQuestions {
    explicit ChunkQuestions(const plan::Update& update) {
        const layout::ChunkGrid grid(update.storage.shape, update.storage.chunk);
        const layout::BoxList& blocks = update.decomposition->blocks;
        for (std::size_t block = 0; block < blocks.size(); ++block) {
            const std::vector<std::uint64_t> touched = grid.touching(blocks.box(block));
            cells.insert(cells.end(), touched.begin(), touched.end());
            counts.push_back(touched.size());
        }
        slots.resize(cells.size());
    }

    std::vector<std::uint64_t> cells;
    std::vector<std::uint64_t> counts;
    std::vector<layout::ChunkSlot> slots;
};

/// The planning that every rank does, for the block of rank 0, where collectives are replaced by
/// their results.
class Rank {
public:
    using ChunkTables = std::array<std::shared_ptr<const layout::ChunkTable>, kinds>;

    /// Without `tables`, this rank works them out, as rank 0 does.
    Rank(const SimulatedJob& job, const std::array<RankBuffers, kinds>& gathered,
         ChunkTables tables)
        : job_(job), gathered_(gathered), tables_(std::move(tables)), nodes_(make_nodes(job)) {}

    /// The one update of a call's round. It lasts until the next call.
    const plan::Update& plan(std::uint64_t call) {
        plan::Queue queue = queue_of(job_, 0, call);
        const plan::PackedRequests own = plan::encode(queue.requests());
        plan::MergedRequests merged = merge(own);
        if (const auto slots = cache_.matching(own.contributions.front()); slots != 0) {
            merged.decompositions.front().planned = cache_.use(slots);
        } else {
            plan::arrange(merged, RankBuffers(gathered_[call % kinds]));
            cache_.add(own.contributions.front(), merged.decompositions.front().planned);
        }
        const std::uint64_t least_contiguous_bytes =
            engine::direct::least_contiguous_bytes(nodes_.nodes(), rules_);
        round_ = schedule(merged,
                          {options_, Access::create, false, least_contiguous_bytes, 0, false, {}},
                          inventory_, queue);
        cache_.trim();
        const plan::Update& update = round_.updates.front();
        if (update.is_chunked() && !update.route->chunk_table) {
            auto& table = tables_[call % kinds];
            update.route->chunk_table = table = table ? table : make_table(update);
        }
        writer_.prepare(round_);
        planner_.plan(round_, writer_);
        return update;
    }

    [[nodiscard]] DatasetAddresses& addresses() { return planner_.of(0); }
    [[nodiscard]] const layout::FileSpace& space() const { return space_; }
    [[nodiscard]] const layout::NodeMap& nodes() const { return nodes_; }
    [[nodiscard]] const ChunkTables& tables() const { return tables_; }

private:
    [[nodiscard]] std::shared_ptr<const layout::ChunkTable> make_table(
        const plan::Update& update) const {
        ChunkQuestions questions(update);
        auto table = std::make_shared<layout::ChunkTable>();
        table->assign(nodes_, questions.cells, questions.counts, questions.slots);
        for (std::size_t index = 0; const layout::Task& task : update.tasks()) {
            if (transport::writes(task, 0)) {
                table->own.push_back(questions.slots[index]);
            }
            ++index;
        }
        return table;
    }

    const SimulatedJob& job_;
    const std::array<RankBuffers, kinds>& gathered_;
    ChunkTables tables_;
    layout::NodeMap nodes_;
    transport::WriteRules rules_ = rules_for(job_);
    Options options_;
    plan::DecompositionCache cache_;
    plan::Inventory inventory_;
    plan::Round round_;
    comm::Communicator comm_;
    transport::Counters counters_;
    transport::SharedFile file_{comm_,    nodes_, "never opened", rules_, format::superblock_bytes,
                                counters_};
    const layout::FileSpace& space_ = file_.space();
    transport::ExchangeBuffers buffers_;
    transport::PlainWriter writer_{file_, buffers_};
    AddressPlanner planner_{file_, rules_.stripe_bytes};
};

/// The extents that the first rank of a node gathers from its writers. The digests are made up.
seal::Extents extents_of(const layout::FileSpace& space, std::size_t node) {
    const std::vector<FileRange> ranges = space.taken_by(node);
    seal::Extents records = seal::settle({}, {.kept = ranges});
    for (seal::Extent& record : records) {
        record.digest = record.address + 2;
    }
    return seal::settle(std::move(records), {.zeros = ranges});
}

/// The first rank of each node makes the seal's table for that node's stripes. Rank 0 also gets
/// the tops of the other nodes' tables, and joins all.
void make_seal(const Rank& rank, std::size_t node) {
    const seal::Extents extents = extents_of(rank.space(), node);
    std::deque<std::vector<std::byte>> pages;
    const seal::TableWriter writer({[&](std::vector<std::byte>& page) {
                                       pages.push_back(page);
                                       return rank.space().end();
                                   }},
                                   0);
    if (node != 0) {
        static_cast<void>(writer.stretches(extents));
        return;
    }
    seal::PageRefs tops;
    for (std::uint64_t next = 0; next < rank.space().end();
         next = rank.space().owner_of(next).end) {
        if (rank.space().owner_of(next).node != 0) {
            tops.push_back({next, {{rank.space().end(), 4 * KiB}, next}});
        }
    }
    static_cast<void>(writer.join(writer.leaves_among(std::move(tops), extents)));
}

/// Rank 0 also keeps every dataset's addresses, and at the commit encodes all metadata.
void run_rank_0(Rank& rank, const SimulatedJob& job, SimulationResult& result) {
    format::Model model;
    std::deque<ChunkIndex> indices;
    for (std::uint64_t call = 0; call < job.writes; ++call) {
        const plan::Update& update = rank.plan(call);
        format::Dataset dataset{update.type, update.storage,
                                format::Contiguous{rank.addresses().contiguous}};
        if (update.is_chunked()) {
            result.chunks += rank.addresses().table->all.size();
            dataset.layout = indices.emplace_back(update.storage, std::move(rank.addresses()))
                                 .list(update.storage.shape);
        }
        model.add("data/0/" + update.name, std::move(dataset));
        result.data_bytes += update.bytes_of(update.storage.shape);
    }
    const std::uint64_t start = rank.space().open_end();
    result.padding_bytes = start - format::superblock_bytes - result.data_bytes;
    result.metadata_bytes = format::encode(model, start, [](auto, auto) {}).end - start;
    make_seal(rank, 0);
}

struct Traffic {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    bool writes = false;
};

/// Adds `rounds` times what each rank sends and receives for a update: the bytes of its block go to
/// a writer on the node that owns their stripe, in messages of bounded size.
void add_traffic(Rank& planner, const plan::Update& update, std::uint64_t rounds,
                 std::vector<Traffic>& traffic) {
    const DatasetAddresses& addresses = planner.addresses();
    const layout::BoxList& blocks = update.decomposition->blocks;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        const int rank = blocks.ranks()[block];
        const Box box = blocks.box(block);
        std::map<int, std::uint64_t> bytes_by_writer;
        const auto send = [&](std::uint64_t address, std::uint64_t bytes) {
            for (const std::uint64_t end = address + bytes; address < end;) {
                const auto owner = planner.space().owner_of(address);
                const std::uint64_t next = std::min(end, owner.end);
                bytes_by_writer[planner.nodes().writer_for(
                    rank, owner.node, transport::WriteRules().writers_per_node)] +=
                    next - std::exchange(address, next);
            }
        };
        if (update.is_chunked()) {
            const layout::ChunkGrid grid(update.storage.shape, update.storage.chunk);
            for (const std::uint64_t cell : grid.touching(box)) {
                const layout::ChunkSlot slot = addresses.table->all[cell].slot;
                send(addresses.places[slot.node].address(slot.index),
                     update.bytes_of(layout::intersect(box, grid.box(cell)).value().shape));
            }
        } else {
            const auto whole = layout::View::dense(update.storage.shape, sizeof(float));
            send(addresses.contiguous +
                     whole.part(box, Shape::filled(box.shape.size(), 0)).start_bytes,
                 update.bytes_of(box.shape));
        }
        for (const auto& [writer, bytes] : bytes_by_writer) {
            constexpr std::uint64_t most = transport::Forwarder::message_bytes;
            const std::uint64_t messages =
                writer == rank ? 0 : rounds * ((bytes + most - 1) / most);
            traffic[static_cast<std::size_t>(rank)].sent += messages;
            traffic[static_cast<std::size_t>(writer)].received += messages;
            traffic[static_cast<std::size_t>(writer)].writes = true;
        }
    }
}

}  // namespace

SimulationResult simulate(const SimulatedJob& job) {
    const std::array gathered{gather_contributions(job, 0), gather_contributions(job, 1)};
    SimulationResult result;
    Rank::ChunkTables tables;
    // The last round of each kind stands for all of them.
    std::vector<Traffic> traffic(job.ranks);
    {
        Rank observer(job, gathered, {});
        for (std::uint64_t call = 0; call < job.writes; ++call) {
            const plan::Update& update = observer.plan(call);
            if (call + kinds >= job.writes) {
                add_traffic(observer, update, call / kinds + 1, traffic);
            }
        }
        tables = observer.tables();
    }
    const auto cost_of_rank = [&](bool seals_a_node) {
        return cost_of(
            [&] {
                Rank rank(job, gathered, tables);
                for (std::uint64_t call = 0; call < job.writes; ++call) {
                    rank.plan(call);
                }
                if (seals_a_node) {
                    make_seal(rank,
                              std::min(job.objects == 0 ? job.nodes : job.objects, job.nodes) - 1);
                }
            },
            [] {});
    };
    const Cost first = cost_of(
        [&] {
            Rank rank(job, gathered, {});
            run_rank_0(rank, job, result);
        },
        [] {});

    // Rank 0 has one descriptor for the metadata and the lock, and one as a writer.
    result.roles = {{.role = "ordinary", .planning = cost_of_rank(false)},
                    {.role = "writer", .planning = cost_of_rank(true), .opens = 1},
                    {.role = "rank 0", .planning = first, .opens = 2}};
    for (std::size_t rank = 0; rank < traffic.size(); ++rank) {
        RoleCost& role =
            result.roles[rank == 0 ? 2 : static_cast<std::size_t>(traffic[rank].writes)];
        ++role.ranks;
        role.messages_sent = std::max(role.messages_sent, traffic[rank].sent);
        role.messages_received = std::max(role.messages_received, traffic[rank].received);
    }
    return result;
}

}  // namespace bench
