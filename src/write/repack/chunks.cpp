#include "write/repack/chunks.hpp"

#include "base/fill.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/storage.hpp"
#include "read/blocks.hpp"
#include "read/request.hpp"
#include "write/transport/shared_file.hpp"

#include <cistern/error.hpp>

#include <cstring>

namespace cistern::repacking {
namespace {

constexpr std::uint64_t round_bytes = 8 * MiB;  // For each rank.
constexpr std::uint64_t most_round_chunks = 1024;

/// Reads a dataset's stored bytes in the chunks of the copy, after any reduction.
class ChunkSource {
public:
    ChunkSource(const Input& file, const std::string& path, const Storage& storage,
                const Settings& options)
        : source_(file.dataset(path)),
          reduction_(Reduction::of(source_, options)),
          grid_(storage.shape, storage.chunk),
          view_(layout::View::dense(
              storage.chunk, reduction_ ? reduction_->type().size() : source_->element_bytes())),
          fill_value_(reduction_ ? reduction_->fill() : source_->fill_value()),
          bytes_(storage.chunk.elements() * view_.element_bytes) {}

    [[nodiscard]] Box box(std::uint64_t chunk) const { return grid_.box(chunk); }

    /// What lies past the dataset's edge has the fill value, as it shows if the dataset grows.
    std::span<const std::byte> read(std::uint64_t chunk) {
        const Box part = box(chunk);
        if (part.shape != view_.shape) {
            repeat_fill(fill_value_, bytes_);
        }
        if (reduction_) {
            const std::size_t element_bytes = source_->element_bytes();
            std::byte* const stored = stored_.get(part.shape.elements() * element_bytes).data();
            reader::transfer(*source_,
                             {part, stored, layout::View::dense(part.shape, element_bytes)});
            reduction_->apply(stored, bytes_.data(), view_.part(part, part.offset));
        } else {
            reader::transfer(*source_, {part, bytes_.data(), view_.part(part, part.offset)});
        }
        return bytes_;
    }

private:
    OpenDataset source_;
    std::optional<Reduction> reduction_;
    Scratch stored_;
    layout::ChunkGrid grid_;
    layout::View view_;
    std::vector<std::byte> fill_value_;
    std::vector<std::byte> bytes_;
};

/// Lets libhdf5 give a dataset's chunks their places in the copy.
class CopyAllocator final : public transport::ChunkAllocator {
public:
    CopyAllocator(h5::Object dataset, const Storage& storage)
        : dataset_(std::move(dataset)), grid_(storage.shape, storage.chunk) {}

    transport::Grant reserve(const transport::Claim& claim, std::size_t /*node*/) override {
        const std::uint64_t address =
            h5::reserve_chunk(dataset_, grid_.box(claim.cell).offset, claim.bytes, claim.skipped);
        end_ = std::max(end_, address + claim.bytes);
        return {address, claim.bytes};
    }

    transport::Growth ready_space() override { return {{end_, end_}}; }

private:
    h5::Object dataset_;
    layout::ChunkGrid grid_;
    std::uint64_t end_ = 0;
};

}  // namespace

Workload Workload::of(const Input& original, const std::vector<std::string>& paths,
                      const Settings& options) {
    Workload workload;
    for (const std::string& path : paths) {
        concerning(path, [&] {
            const OpenDataset dataset = original.dataset(path);
            const Storage storage = treatment_of(dataset, options).storage;
            const layout::ChunkGrid grid(storage.shape, storage.chunk);
            Job job{path, storage.chunk.elements() * dataset->element_bytes(), {}};
            for (const Box& region : reader::stored_regions(*dataset)) {
                std::ranges::copy(grid.touching(region), std::back_inserter(job.chunks));
            }
            std::ranges::sort(job.chunks);
            job.chunks.erase(std::unique(job.chunks.begin(), job.chunks.end()), job.chunks.end());
            workload.jobs.push_back(std::move(job));
        });
    }
    return workload;
}

std::string Workload::pack() const {
    Packer packer;
    for (const Job& job : jobs) {
        packer.text(job.path).number(job.chunk_bytes).number(job.chunks.size());
        for (const std::uint64_t chunk : job.chunks) {
            packer.number(chunk);
        }
    }
    return packer.take();
}

Workload Workload::unpack(std::string_view bytes) {
    Workload workload;
    for (Unpacker unpacker(bytes); !unpacker.at_end();) {
        Job job{std::string(unpacker.text()), unpacker.number(), {}};
        job.chunks.resize(unpacker.number());
        std::ranges::generate(job.chunks, [&] { return unpacker.number(); });
        workload.jobs.push_back(std::move(job));
    }
    return workload;
}

ChunkCopier::ChunkCopier(const comm::Communicator& comm, const Input& original, Workload workload,
                         const Settings& options)
    : comm_(comm), original_(original), workload_(std::move(workload)), options_(options) {
    for (const Job& job : workload_.jobs) {
        total_bytes_ += 2 * static_cast<double>(job.chunk_bytes * job.chunks.size());
    }
}

void ChunkCopier::copy(hid_t copy, const std::filesystem::path& path) {
    const layout::NodeMap nodes(comm_.lowest_ranks_of_nodes());
    transport::Counters counters;
    std::optional<transport::SharedFile> file;
    comm_.together([&] { file.emplace(comm_, nodes, path, transport::WriteRules(), 0, counters); });
    codec::Encoder encoder;
    transport::ChunkBatch batch;
    for (const Job& job : workload_.jobs) {
        Storage storage;
        std::optional<ChunkSource> source;
        std::unique_ptr<CopyAllocator> allocator;
        together(job, [&] {
            storage = treatment_of(original_.dataset(job.path), options_).storage;
            source.emplace(original_, job.path, storage, options_);
            if (comm_.is_root()) {
                allocator =
                    std::make_unique<CopyAllocator>(h5::open_object(copy, job.path), storage);
            }
        });
        for_each_round(job, [&](Chunks round) {
            together(job, [&] {
                batch.start(share_of(round).size());
                for (std::size_t place = 0; const std::uint64_t chunk : share_of(round)) {
                    const codec::Encoded encoded =
                        encoder.encode(storage.pipeline, source->read(chunk));
                    batch.set(place++, 0, chunk, encoded.skipped, encoded.bytes);
                }
            });
            Outcome outcome;
            file->store(batch, allocator.get(), outcome);
            comm_.agree(outcome);
        });
    }
    comm_.together([&] { file->local().close(true); });
}

void ChunkCopier::verify(const Input& copy) {
    for (const Job& job : workload_.jobs) {
        std::optional<ChunkSource> old;
        std::optional<ChunkSource> copied;
        together(job, [&] {
            const Storage storage = copy.dataset(job.path)->storage();
            old.emplace(original_, job.path, storage, options_);
            copied.emplace(copy, job.path, storage, Settings());
        });
        const auto compare = [&](std::uint64_t chunk) {
            const std::span<const std::byte> expected = old->read(chunk);
            if (std::memcmp(expected.data(), copied->read(chunk).data(), expected.size()) != 0) {
                throw FormatError(concat("the copy differs in the values ", old->box(chunk)));
            }
        };
        for_each_round(job, [&](Chunks round) {
            together(job, [&] { std::ranges::for_each(share_of(round), compare); });
        });
    }
}

void ChunkCopier::for_each_round(const Job& job, const std::function<void(Chunks)>& work) {
    const std::size_t per_round =
        std::clamp<std::uint64_t>(round_bytes / job.chunk_bytes, 1, most_round_chunks) *
        static_cast<std::size_t>(comm_.size());
    for (Chunks rest = job.chunks; !rest.empty();) {
        const Chunks round = rest.first(std::min(per_round, rest.size()));
        rest = rest.subspan(round.size());
        work(round);
        done_bytes_ += static_cast<double>(round.size() * job.chunk_bytes);
        comm_.together([&] {
            if (options_.progress) {
                options_.progress(done_bytes_ / total_bytes_);
            }
        });
    }
}

ChunkCopier::Chunks ChunkCopier::share_of(Chunks round) const {
    const auto start = [&](int rank) {
        return round.size() * static_cast<std::size_t>(rank) /
               static_cast<std::size_t>(comm_.size());
    };
    return round.first(start(comm_.rank() + 1)).subspan(start(comm_.rank()));
}

void ChunkCopier::together(const Job& job, const std::function<void()>& work) const {
    comm_.together([&] { concerning(job.path, work); });
}

}  // namespace cistern::repacking
