#include <cistern/repack.hpp>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/filters.hpp"
#include "read/header.hpp"
#include "write/config/settings.hpp"
#include "write/config/validate.hpp"
#include "write/engine/sealing.hpp"
#include "write/repack/chunks.hpp"
#include "write/repack/reuse.hpp"
#include "write/repack/salvage.hpp"
#include "write/series/draft.hpp"
#include "write/series/removal.hpp"

#include <cistern/error.hpp>

namespace cistern {
namespace repacking {
namespace {

namespace fs = std::filesystem;

/// \throws MismatchError unless all ranks have the same arguments, UsageError for a bad level.
void check_arguments(const comm::Communicator& comm, const fs::path& from, const fs::path& to,
                     const RepackOptions& options) {
    std::string mine;
    comm.together([&] {
        const Options filters{.compression = options.compression,
                              .checksum = options.checksum,
                              .datasets = options.datasets};
        config::validate(filters);
        check_rules(options, from, to);
        mine = Packer()
                   .text(from.native())
                   .text(to.native())
                   .text(config::serialise(filters))
                   .flag(options.salvage != nullptr)
                   .take();
    });
    const std::string first = comm.from_root([&] { return mine; });
    comm.together([&] {
        if (mine != first) {
            throw MismatchError("the files or the options differ from those of rank 0");
        }
    });
}

bool are_neighbours(const fs::path& left, const fs::path& right) {
    std::error_code ignored;  // A directory that does not exist yet is another one.
    return fs::equivalent(fs::absolute(left).parent_path(), fs::absolute(right).parent_path(),
                          ignored);
}

void check_idle(const sys::File& original) {
    if (series::is_being_written(original)) {
        throw IoError("a job is writing it");
    }
}

/// One file's way from its original to a published copy.
class Repacking {
public:
    Repacking(const comm::Communicator& comm, fs::path from, RepackOptions options)
        : comm_(comm), from_(std::move(from)), options_{std::move(options)} {}

    void run(const fs::path& to) {
        comm_.together([&] {
            h5::register_filters();
            original_.emplace(from_,
                              options_.salvage ? seal::Trust::checksums : seal::Trust::nothing);
        });
        options_.self_contained =
            Unpacker(comm_.from_root([&] {
                const bool by_default = !are_neighbours(from_, to) ||
                                        !reader::subfile_names(original_->source().file()).empty();
                return Packer().flag(options_.self_contained.value_or(by_default)).take();
            })).flag();
        const fs::path draft = comm_.from_root([&] { return begin(to); });
        if (!options_.datasets.empty()) {
            find_roles();
        }
        ChunkCopier chunks(comm_, *original_, Workload::unpack(comm_.from_root([&] {
                               return Workload::of(
                                          *original_,
                                          copy_structure(*original_, *contents_, copy_, options_),
                                          options_)
                                   .pack();
                           })),
                           options_);

        chunks.copy(copy_, draft);
        comm_.together([&] {
            if (comm_.is_root()) {
                save_structure();
            }
        });
        engine::seal_by_reading(comm_, draft, draft_ ? &draft_->file() : nullptr);
        comm_.together([&] {
            if (comm_.is_root()) {
                draft_->file().sync();
            }
        });

        std::optional<Input> copy;
        comm_.together([&] {
            copy.emplace(draft);
            if (comm_.is_root()) {
                verify_structure(*original_, *contents_, *copy, options_);
            }
        });
        chunks.verify(*copy);
        comm_.together([&] { original_->close_sources(); });  // Publishing may delete subfiles.
        comm_.together([&] {
            if (comm_.is_root()) {
                publish(to);
            }
        });
    }

private:
    [[nodiscard]] const sys::File& original_file() const {
        return h5::image_of(original_->id())->base();
    }

    void find_roles() {
        const std::string packed = comm_.from_root([&] {
            Packer packer;
            for (const auto& [path, role] : roles_in(*contents_)) {
                packer.text(path).choice(role);
            }
            const std::set<std::string> originals = reused_originals(original_->source());
            for (const std::string& path : originals) {
                packer.text(path).choice(precision::Role::structure);
            }
            if (!originals.empty()) {
                warn(
                    concat("datasets that later iterations reuse keep their exact values, such as ",
                           quote(*originals.begin())));
            }
            return packer.take();
        });
        for (Unpacker paths(packed); !paths.at_end();) {
            const std::string path(paths.text());
            options_.roles[path] = paths.choice<precision::Role>();
        }
    }

    /// Returns the name of the temporary file.
    std::string begin(const fs::path& to) {
        check_idle(original_file());
        if (options_.salvage) {
            find_losses(original_->source(), options_);
        } else if (options_.self_contained == true) {
            verify_reused(original_->source());
        }
        contents_.emplace(original_->id(), options_.self_contained == true, options_.left_out);
        draft_.emplace(to, series::Draft::Start::repacked, true);
        draft_->set_permissions(sys::Permissions(from_));
        if (options_.self_contained == true) {
            draft_->supersede_subfiles();
        }
        copy_ = create_like(original_->id(), draft_->path());
        return draft_->path();
    }

    void save_structure() {
        const std::shared_ptr<h5::Image> image = h5::image_of(copy_);
        copy_.close();
        image->save(draft_->file());
        const std::uint64_t user_bytes = user_block_bytes(original_->id());
        std::vector<std::byte> piece(std::min<std::uint64_t>(user_bytes, 1 * MiB));
        for (std::uint64_t at = 0; at < user_bytes; at += piece.size()) {  // Both are powers of 2.
            original_file().read(at, piece);
            draft_->file().write(at, piece);
        }
    }

    /// A file that may be an iteration is replaced under its series' lock, as by a commit.
    void publish(const fs::path& to) {
        draft_->finish();
        series::SeriesLock::Turn turn;
        if (const auto name = series::split_number(to); name && draft_->found()) {
            const series::Catalog catalog(series::Pattern::with_prefix(name->prefix));
            turn = catalog.ledger().take_turn();
            if (!options_.datasets.empty()) {
                series::refuse_if_reused(catalog, "round", name->number);
            }
        }
        const sys::File now(from_, sys::File::Mode::read);
        check_idle(now);
        if (now.identity() != h5::image_of(original_->id())->first_identity()) {
            throw ChangedError("it has changed meanwhile");
        }
        draft_->publish();
    }

    const comm::Communicator& comm_;
    fs::path from_;
    Settings options_;
    std::optional<Input> original_;
    h5::File copy_;
    // Only on rank 0:
    std::optional<h5::ListedFile> contents_;
    std::optional<series::Draft> draft_;
};

}  // namespace
}  // namespace repacking

void repack(MPI_Comm comm, const std::filesystem::path& from, const std::filesystem::path& to,
            const RepackOptions& options) {
    const comm::Communicator ranks =
        comm == MPI_COMM_NULL ? comm::Communicator() : comm::Communicator(comm);
    const h5::Quiet quiet;
    try {
        repacking::check_arguments(ranks, from, to, options);
        repacking::Repacking(ranks, from, options).run(to);
    } catch (const Error&) {
        Failure::current().in("cannot repack " + quote(from.native())).raise();
    }
}

}  // namespace cistern
