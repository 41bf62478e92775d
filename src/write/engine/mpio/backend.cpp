#include "write/engine/mpio/backend.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "read/sections.hpp"
#include "read/source.hpp"
#include "read/verify.hpp"
#include "write/engine/additions.hpp"
#include "write/engine/mpio/access.hpp"
#include "write/engine/mpio/foreign.hpp"
#include "write/engine/mpio/space_check.hpp"
#include "write/engine/mpio/transfer.hpp"
#include "write/engine/sealing.hpp"
#include "write/engine/survey.hpp"
#include "write/engine/tree.hpp"
#include "write/transport/exchange.hpp"

namespace cistern::engine::mpio {
namespace {

void check_filters(const Update& update) {
    for (const Filter& filter : update.storage.pipeline) {
        if (!codec::is_supported({filter}) && H5Zfilter_avail(filter.id) <= 0) {
            throw MissingFilterError(concat("dataset ", quote(update.name),
                                            ": HDF5 lacks the filter ",
                                            quote(codec::filter_name(filter.id)), " (", filter.id,
                                            "); put its plugin in HDF5_PLUGIN_PATH"));
        }
    }
    // Older versions hang or lose data when ranks share a filtered chunk, or have none.
    constexpr bool are_safe = H5_VERSION_GE(1, 14, 0);
    if (update.is_filtered() && !are_safe) {
        throw UsageError(concat("dataset ", quote(update.name),
                                ": the mpio engine needs HDF5 1.14 for compression and checksums, "
                                "and this is ",
                                H5_VERS_MAJOR, ".", H5_VERS_MINOR, ".", H5_VERS_RELEASE,
                                "; use the direct engine"));
    }
}

/// Checks the file's format, and surveys what the iteration keeps, through a handle of its own.
/// In the shared one, objects that only one rank has read unpair HDF5's later collective reads.
std::string inspect(const Setup& setup) {
    const h5::File file = h5::open_for_reading(setup.path);
    reader::check_format(setup.path);
    const auto path = setup.keeps_contents ? h5::find_iteration(file, setup.id) : std::nullopt;
    if (!path) {
        return {};
    }
    const h5::Group group(h5::check(H5Gopen2(file, path->c_str(), H5P_DEFAULT), "open", *path));
    return survey(group);
}

/// Parallel HDF5 reads and writes past the seal, and does not tell where. So all of the draft must
/// be sound before it starts, or the next seal would vouch for old damage.
void check_and_unseal(const Setup& setup) {
    const reader::Source source(setup.path);
    const reader::File& file = source.file();
    if (!file.disk().seal().table) {
        if (const Outcome damage =
                reader::sections_of(setup.path, reader::Scrutiny::checksums).damage) {
            damage->raise();
        }
        return;
    }
    reader::SealedBytes all;
    all.add_all_below(format::decode::root_of(file));
    reader::expect_no_damage(all.find_damage());
    setup.file->resize(file.disk().seal().end());
}

/// On rank 0, once all ranks have closed the file.
void store_additions(const Setup& setup, const plan::Additions& additions) {
    h5::File file = h5::open_for_editing(setup.path);
    const std::shared_ptr<const h5::Image> image = h5::image_of(file);
    apply_additions(file, setup.id, additions);
    file.close();
    image->save(*setup.file);
}

/// Small pieces of one block that lie side by side, and go in one call. For each call, parallel
/// HDF5 clears a table of all the dataset's chunks, so a call for each chunk takes quadratic time.
struct PieceRow {
    const Update* update = nullptr;
    const SourceBlock* source = nullptr;
    Box box;
    std::size_t pieces = 0;

    /// Adds a piece, if the result is still a box and not too large.
    bool extend(const Update& next_update, const layout::Piece& piece) {
        constexpr std::size_t most_pieces = 4096;  // HDF5 takes kilobytes for each.
        if (source != &next_update.source_of(piece) || pieces == most_pieces ||
            update->bytes_of(box.shape) >= 4 * MiB) {
            return false;
        }
        for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
            Box beside = box;
            beside.offset[axis] += box.shape[axis];
            beside.shape[axis] = piece.box.shape[axis];
            if (beside == piece.box) {
                box.shape[axis] += piece.box.shape[axis];
                ++pieces;
                return true;
            }
        }
        return false;
    }
};

class Mpio final : public Backend {
public:
    Mpio(const Setup& setup, hid_t access, std::optional<bool> collective)
        : setup_(setup), comm_(setup.comm), space_(setup) {
        const bool is_on_nfs = prepare_for_nfs(comm_, setup.path, setup.draft);
        is_collective_ = collective.value_or(is_on_nfs);
        // One rank's failure within HDF5's collective open would leave the others waiting.
        comm_.together([&] {
            check_path(setup.path);
            if (comm_.is_root() && !setup.is_empty) {
                survey_ = inspect(setup);
                check_and_unseal(setup);
            }
            space_.check_metadata();
        });
        comm_.together([&] {
            const std::string name = name_for_mpi_io(setup.path);
            const char* const path = name.c_str();
            h5::File file(h5::check(setup.is_empty
                                        ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                        : H5Fopen(path, H5F_ACC_RDWR, access),
                                    "open", path));
            tree_.emplace(std::move(file), setup, h5::Fill::by_hdf5, &comm_);
        });
    }

    [[nodiscard]] bool closes_collectively() const noexcept override { return tree_.has_value(); }
    [[nodiscard]] bool calls_hdf5() const noexcept override { return true; }

    std::vector<ExistingObject> contents() override {
        return decode_survey(comm_.from_root([&] { return std::move(survey_); }));
    }

    void prepare(Round round) override {
        round_ = std::move(round);
        additions_ = round_.additions;
        cells_.clear();
        for (const Update& update : round_.updates) {
            for (const layout::Task& task : update.tasks()) {
                if (!needs_collective(update)) {
                    cells_.push_back({&update, &task});
                }
            }
            if (comm_.is_root() && update.is_chunked() && !update.is_filtered()) {
                setup_.counters.bytes_stored += update.added_bytes;  // HDF5 allocates every chunk.
            }
        }
        exchange_.emplace(comm_, cells_, buffers_);
    }

    void write(std::optional<std::uint64_t> /*deferrable_bytes*/) override {
        const Round round = std::move(round_);
        std::vector<h5::Dataset> datasets = open_datasets(round);
        const Stopwatch stopwatch(setup_.counters, Phase::write);
        Outcome outcome;
        write_independently(round, datasets, outcome);
        for (std::size_t index = 0; index < datasets.size(); ++index) {
            const Update& update = round.updates[index];
            if (update.has_blocks && needs_collective(update)) {
                write_collectively(update, datasets[index], outcome);
            }
        }
        comm_.agree(outcome);
    }

    void finish_metadata(Attributes attributes) override {
        const Stopwatch stopwatch(setup_.counters, Phase::metadata);
        comm_.together([&] { space_.reserve(attributes); });
        comm_.together([&] { tree_->close(attributes); });
        tree_.reset();
        comm_.together([&] {
            if (additions_) {
                store_additions(setup_, *additions_);
            }
        });
    }

    void write_rest() override {
        const Stopwatch stopwatch(setup_.counters, Phase::publish);
        sys::File file(setup_.path, sys::File::Mode::update);
        if (setup_.durable) {
            file.sync();
        }
        file.close();  // It reports what MPI-IO's own may not.
    }

    void gather_seal() override {
        if (setup_.seals) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            seal_by_reading(comm_, setup_.path, setup_.file);
        }
    }

    void end_file() override {}

private:
    [[nodiscard]] bool needs_collective(const Update& update) const {
        return is_collective_ || update.is_filtered();
    }

    /// The round's one pass over the metadata, in the same order on all ranks.
    std::vector<h5::Dataset> open_datasets(const Round& round) {
        const Stopwatch stopwatch(setup_.counters, Phase::metadata);
        comm_.together([&] {
            std::ranges::for_each(round.updates, check_filters);
            space_.reserve(round);
        });
        std::vector<h5::Dataset> datasets;
        comm_.together([&] {
            for (const std::string& path : round.removals) {
                tree_->remove(path);
            }
            for (const Update& update : round.updates) {
                datasets.push_back(tree_->prepare(update));
            }
        });
        for (std::size_t index = 0; index < datasets.size(); ++index) {
            const Update& update = round.updates[index];
            if (update.has_blocks && !update.is_new && !setup_.is_empty) {
                adopt(comm_, datasets[index], update);
            }
        }
        return datasets;
    }

    void write_independently(const Round& round, const std::vector<h5::Dataset>& datasets,
                             Outcome& outcome) {
        const auto destination = [&](const Update& update) {
            return Destination{datasets[static_cast<std::size_t>(&update - round.updates.data())],
                               tree_->type(update.type), update.name};
        };
        PieceRow row;
        const auto write_row = [&] {
            if (row.pieces > 0) {
                independent_.write(destination(*row.update), *row.source, row.box);
            }
        };
        for (const transport::Cell& next : cells_) {
            const Update& update = *next.update;
            if (exchange_->owns(*next.task)) {
                std::byte* cell = nullptr;
                const Box& box = next.task->bounds;
                attempt(outcome, [&] { cell = cell_.get(update.bytes_of(box.shape)).data(); });
                exchange_->collect(next, box, cell, outcome);
                attempt(outcome, [&] { independent_.write(destination(update), box, cell); });
            } else if (!next.task->assembled) {
                exchange_->pump(outcome);
                attempt(outcome, [&] {
                    for (const layout::Piece& piece : next.task->pieces) {
                        if (!row.extend(update, piece)) {
                            write_row();
                            row = {&update, &update.source_of(piece), piece.box, 1};
                        }
                    }
                });
            }
        }
        attempt(outcome, write_row);
        exchange_->finish(outcome);
    }

    /// MPI-IO and HDF5 bring the pieces together themselves. Every rank makes every call, even
    /// after a failure.
    void write_collectively(const Update& update, hid_t dataset, Outcome& outcome) {
        std::vector<std::pair<const SourceBlock*, Box>> slabs;
        for (const SourceBlock& source : update.sources) {
            for (Box& slab : Transfer::slabs(source, source.box())) {
                slabs.emplace_back(&source, std::move(slab));
            }
        }
        std::array<std::uint64_t, 1> calls{slabs.size()};
        comm_.maximise(calls);

        const Destination to{dataset, tree_->type(update.type), update.name};
        std::uint64_t before = 0;
        attempt(outcome, [&] { before = update.is_new ? 0 : stored_bytes(update, dataset); });
        for (std::size_t call = 0; call < calls[0]; ++call) {
            Outcome result;
            attempt(result, [&] {
                if (call < slabs.size()) {
                    collective_.write_slab(to, *slabs[call].first, slabs[call].second);
                } else {
                    collective_.stand_by(to);
                }
            });
            outcome = outcome ? outcome : result;
        }
        attempt(outcome, [&] {
            const std::uint64_t after = stored_bytes(update, dataset);
            setup_.counters.bytes_stored += after - std::min(before, after);
        });
    }

    /// This rank's share of the filtered bytes that an update concerns. Asking for the whole
    /// dataset walks its index, which only the update that creates it can afford.
    [[nodiscard]] std::uint64_t stored_bytes(const Update& update, hid_t dataset) const {
        if (!update.is_filtered()) {
            return 0;
        }
        if (update.is_new) {
            return comm_.is_root() ? H5Dget_storage_size(dataset) : 0;
        }
        std::uint64_t bytes = 0;
        for (const layout::Task& task : update.tasks()) {
            bytes += task.owner == comm_.rank() ? h5::stored_chunk_bytes(dataset, task.origin) : 0;
        }
        return bytes;
    }

    Setup setup_;
    const comm::Communicator& comm_;
    bool is_collective_ = false;
    SpaceCheck space_;
    std::string survey_;  ///< On rank 0.
    Transfer independent_;
    Transfer collective_{true};
    Round round_;
    std::shared_ptr<const plan::Additions> additions_;
    std::vector<transport::Cell> cells_;  ///< Of the round, as far as they go independently.
    transport::ExchangeBuffers buffers_;
    std::optional<transport::Exchange> exchange_;
    Scratch cell_;
    std::optional<Tree> tree_;
};

}  // namespace

std::unique_ptr<Backend> open(const Setup& setup, hid_t access, std::optional<bool> collective) {
    return std::make_unique<Mpio>(setup, access, collective);
}

}  // namespace cistern::engine::mpio
