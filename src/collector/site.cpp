#include "collector/site.hpp"

#include "config/settings.hpp"
#include "core/message.hpp"
#include "engine/direct/backend.hpp"
#include "engine/mpio/access.hpp"
#include "engine/mpio/backend.hpp"
#include "reader/open.hpp"
#include "sys/directory.hpp"
#include "sys/file_system.hpp"

namespace cistern::collector {
namespace {

using Start = series::Draft::Start;
using sys::FileSystem;

constexpr std::size_t default_open_files = 64;

const char* name_of(Access access) {
    static constexpr std::array names{"create", "append", "read_write", "read_only"};
    return names.at(static_cast<std::size_t>(access));
}

Engine choose_engine(Engine wanted, FileSystem file_system, bool is_on_one_node) {
    if (wanted == Engine::direct && !is_on_one_node && file_system == FileSystem::nfs) {
        throw UsageError("the direct engine is not safe on NFS from several nodes; use mpio");
    }
    if (wanted != Engine::automatic) {
        return wanted;
    }
    return is_on_one_node || file_system == FileSystem::parallel ? Engine::direct : Engine::mpio;
}

}  // namespace

Site::Site(const comm::Communicator& comm, const std::filesystem::path& name, Access access,
           const Options& options)
    : comm_(comm), access_(access) {
    std::string call;
    comm_.together([&] {
        // Absolute, so that the series stays where it is if the program changes its directory.
        catalog_.emplace(name.empty() ? name : std::filesystem::absolute(name));
        call = concat(quote(name.native()), " with Access::", name_of(access));
    });
    // The quoted name may have been shortened.
    const std::string expected =
        comm_.from_root([&] { return Packer().text(call).text(name.native()).take(); });
    comm_.together([&] {
        if (expected != Packer().text(call).text(name.native()).bytes()) {
            throw MismatchError(concat("expected the series ", Unpacker(expected).text(),
                                       " as on rank 0, received ", call));
        }
    });
    resolve_options(options);
    handles_ =
        std::make_shared<h5::HandleManager>(options_.max_open_files.value_or(default_open_files));
    if (access != Access::read_only) {
        is_on_one_node_ = comm_.is_on_one_node();
        comm_.together([&] {
            file_access_ =
                engine::mpio::make_access(comm_.handle(), options.info.value_or(MPI_INFO_NULL));
        });
    }
}

void Site::resolve_options(const Options& given) {
    const std::string text =
        comm_.from_root([&] { return config::serialise(config::with_environment(given)); });
    comm_.together([&] { options_ = config::deserialise(text); });
}

bool Site::is_durable() const noexcept {
    return options_.durable.value_or(false) || options_.keep_last.has_value();
}

Start Site::way_to_start(const std::filesystem::path& file) const {
    const bool is_one_file = catalog_->pattern().is_one_file();
    if ((!is_one_file && access_ == Access::create) ||
        sys::type_at(file) != std::filesystem::file_type::regular) {
        return is_one_file ? Start::first : Start::empty;
    }
    return is_one_file ? Start::in_place : Start::copy;
}

Workpiece Site::start(std::uint64_t id, engine::Meter& meter) {
    const engine::Stopwatch stopwatch(meter, engine::Phase::metadata);
    Workpiece work;
    const std::string facts = comm_.from_root([&] {
        const std::filesystem::path file = catalog_->file(id);
        const Start start = way_to_start(file);
        if (start == Start::copy) {
            (void)reader::open_iteration(file, id, handles_);  // For an error under the right name.
        }
        work.draft = std::make_unique<series::Draft>(file, start, is_durable());
        const series::Draft& draft = *work.draft;
        return Packer()
            .text(draft.path().native())
            .choice(start)
            .choice(sys::file_system_of(draft.file()))
            .number(draft.file().identity().size)
            .take();
    });
    Unpacker in(facts);
    const std::filesystem::path path = in.text();
    const auto start = in.choice<Start>();
    const auto file_system = in.choice<FileSystem>();
    comm_.together([&] {
        handles_->make_room();
        work.engine = choose_engine(options_.engine.value_or(Engine::automatic), file_system,
                                    is_on_one_node_);
    });

    const bool is_empty = start == Start::empty || start == Start::first;
    work.has_contents = !is_empty && access_ != Access::create;
    const engine::Target target{.comm = comm_,
                                .meter = meter,
                                .path = path,
                                .file = work.draft ? &work.draft->file() : nullptr,
                                .id = id,
                                .size_bytes = in.number(),
                                .is_empty = is_empty,
                                .is_in_place = start == Start::in_place,
                                .keeps_contents = work.has_contents,
                                .durable = is_durable()};
    work.backend =
        work.engine == Engine::direct
            ? engine::direct::open(
                  target, is_on_one_node_ && file_system == FileSystem::overwrites_in_place)
            : engine::mpio::open(target, file_access_,
                                 options_.collective.value_or(file_system == FileSystem::nfs));
    return work;
}

Reader Site::read(std::uint64_t id) {
    const std::filesystem::path file = comm_.from_root([&] { return catalog_->file(id).native(); });
    constexpr int attempts = 3;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        std::optional<reader::Opened> opened;
        comm_.together([&] {
            opened = reader::open_iteration(file, id, handles_, {comm_.rank(), comm_.size()});
        });
        // Another job may replace the file between two ranks' opens. Either sign will do: a file
        // that is written in place keeps only its inode, and on some file systems each node makes
        // up its own inodes.
        const std::uint64_t inode = opened->identity.inode;
        const auto time = static_cast<std::uint64_t>(opened->identity.modified_ns);
        std::array<std::uint64_t, 4> signs{inode, ~inode, time, ~time};
        comm_.maximise(signs);
        if (signs[0] == ~signs[1] || signs[2] == ~signs[3]) {
            return opened->reader;
        }
    }
    throw IoError(concat("cannot read ", quote(file.native()), ": the ranks see different files"),
                  0);
}

void Site::apply_retention(std::uint64_t id) const {
    if (!options_.keep_last) {
        return;
    }
    Outcome outcome;
    if (comm_.is_root()) {
        attempt(outcome, [&] { catalog_->keep_last(*options_.keep_last, id); });
    }
    comm_.agree(outcome
                    ? outcome->in(concat("iteration ", id, " is committed, but keep_last failed"))
                    : outcome);
}

void Site::warn_once(const std::string& text) {
    if (comm_.is_root() && warnings_.insert(text).second) {
        warn(text);
    }
}

}  // namespace cistern::collector
