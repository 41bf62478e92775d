#include "write/collector/iteration_file.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/file_system.hpp"
#include "format/model.hpp"
#include "hdf5/file.hpp"
#include "read/open.hpp"
#include "read/series/contents.hpp"
#include "read/series/subfiles.hpp"
#include "read/series/temporary.hpp"
#include "write/collector/reuse.hpp"
#include "write/engine/direct/addresses.hpp"
#include "write/engine/direct/backend.hpp"
#include "write/engine/mpio/access.hpp"
#include "write/engine/mpio/backend.hpp"
#include "write/engine/subfiles/backend.hpp"

namespace cistern::collector {
namespace {

using Start = series::Draft::Start;
using sys::FileSystem;

/// The one file is changed in place, under a journal. Parallel HDF5 would not say what it is about
/// to overwrite.
bool uses_mpio(const Settings& settings) {
    return settings.options().engine == Engine::mpio && !settings.catalog().pattern().is_one_file();
}

bool starts_empty(Start start) { return start == Start::empty || start == Start::first; }

/// Then no other series takes it for one of its iterations, whatever its name.
void mark_as_one_file(format::Model& model) {
    model.require_group("header").attributes.set({series::one_file_attribute, to_value(true)});
}

void check_subfiles_can_work(const Settings& settings) {
    if (settings.catalog().pattern().is_one_file()) {
        throw UsageError(concat("subfiles needs a file for each iteration, but ",
                                quote(settings.catalog().pattern().text()),
                                R"( is one file for all; give a name without ".h5", or set )",
                                R"(subfiles to "none")"));
    }
    if (settings.options().engine == Engine::mpio) {
        throw UsageError(
            R"(subfiles needs the direct engine; leave engine unset, or set subfiles to "none")");
    }
}

/// Its large datasets lie in files that no copy of its own file could change or keep whole.
void refuse_to_change_subfiles(const std::filesystem::path& file) {
    if (!series::subfiles_of(file).empty()) {
        throw UsageError(concat("cannot change ", quote(file.native()),
                                ", since it has subfiles; merge them with `cistern repack` first, "
                                "or replace it under Access::create"));
    }
}

/// What the file system has made of a file, which need not be what was asked for.
struct Stripes {
    std::uint64_t bytes = 0;
    std::uint64_t objects = 0;  ///< 0 unless the file is new, and a count was asked for.
};

transport::WriteRules write_rules(const Options& options, const layout::NodeMap& nodes,
                                  FileSystem file_system, const Stripes& stripes) {
    const bool is_local = nodes.nodes() == 1 && file_system == FileSystem::overwrites_in_place;
    // Dealing the file's own stripes must not split one of the size that the program has set.
    const bool deals =
        stripes.objects != 0 && stripes.bytes % options.stripe_bytes.value_or(1) == 0;
    return {.stripe_bytes = deals ? stripes.bytes : options.stripe_bytes.value_or(stripes.bytes),
            .objects = deals ? stripes.objects : 0,
            .writers_per_node = options.writers_per_node.value_or(
                is_local ? nodes.most_ranks_on_a_node() : transport::WriteRules().writers_per_node),
            .may_map = is_local};
}

}  // namespace

FileStarter::FileStarter(const comm::Communicator& comm, const Settings& settings,
                         std::shared_ptr<reader::OpenFiles> handles, MPI_Info hints)
    : comm_(comm),
      settings_(settings),
      handles_(std::move(handles)),
      nodes_(comm.lowest_ranks_of_nodes()) {
    comm_.together([&] {
        striping_ = engine::mpio::striping_in(hints);
        if (uses_mpio(settings)) {
            file_access_ = engine::mpio::make_access(comm_.handle(), hints);
        }
    });
    if (const Subfiles subfiles = settings.options().subfiles.value_or(Subfiles());
        subfiles.mode != Subfiles::Mode::none) {
        std::vector<int> group_of;
        comm_.together([&] {
            check_subfiles_can_work(settings);
            group_of = engine::subfiles::assign_groups(subfiles, nodes_, comm_.size());
        });
        groups_.emplace(comm_, nodes_, std::move(group_of));
    }
}

Start FileStarter::way_to_start(const std::filesystem::path& file) const {
    const bool is_one_file = settings_.catalog().pattern().is_one_file();
    if (!is_one_file && settings_.access() == Access::create) {
        return Start::empty;
    }
    if (sys::type_at(file) != std::filesystem::file_type::regular) {
        return Start::first;
    }
    return is_one_file ? Start::in_place : Start::copy;
}

void FileStarter::check_sharing(const std::filesystem::path& file) {
    if (nodes_.nodes() > 1 && !has_checked_sharing_) {
        const int rank = comm_.rank();
        comm_.together([&] {
            if (!comm_.is_root() && nodes_.writer_for(rank, nodes_.node_of(rank), 1) == rank) {
                transport::open_shared(file).close();
            }
        });
        has_checked_sharing_ = true;
    }
}

IterationFile FileStarter::start(std::uint64_t id, transport::Counters& counters) {
    const transport::Stopwatch stopwatch(counters, transport::Phase::metadata);
    const bool is_one_file = settings_.catalog().pattern().is_one_file();
    IterationFile result;
    const std::string facts = comm_.from_root([&] {
        const std::filesystem::path file = settings_.catalog().target(id);
        series::restore_name(file);
        const Start start = way_to_start(file);
        if (start == Start::copy) {
            // For errors under the right name.
            (void)reader::open_iteration(file, id, {handles_});
            (void)h5::open_for_editing(file);
            refuse_to_change_subfiles(file);
        }
        const std::optional<bool> durable = settings_.options().durable;
        sys::Striping asked;
        result.draft = std::make_unique<series::Draft>(
            file, start, is_one_file ? durable.value_or(true) : durable,
            [&](const std::filesystem::path& temporary) {
                asked = sys::choose_striping(striping_, sys::parent_of(temporary), nodes_.nodes(),
                                             settings_.options().stripe_bytes);
                return engine::mpio::create_striped(temporary, asked);
            });
        const series::Draft& draft = *result.draft;
        settings_.catalog().ledger().refresh();
        return Packer()
            .text(survey_reuse(settings_, id))
            .text(draft.path().native())
            .choice(start)
            .flag(draft.is_durable())
            .choice(sys::file_system_of(draft.file()))
            .number(sys::stripe_bytes_of(draft.file()))
            .number(asked.count != 0 && starts_empty(start) ? sys::object_count_of(draft.file())
                                                            : 0)
            .number(draft.file().identity().size)
            .take();
    });
    Unpacker in(facts);
    result.reuse_survey = in.text();
    const std::filesystem::path path = in.text();
    const auto start = in.choice<Start>();
    const bool is_durable = in.flag();
    const auto file_system = in.choice<FileSystem>();
    const Options& options = settings_.options();
    transport::WriteRules rules =
        write_rules(options, nodes_, file_system, {in.number(), in.number()});
    rules.will_be_synced = is_durable;
    rules.threads = settings_.threads();
    rules.will_be_sealed = options.seal.value_or(true);
    check_sharing(path);
    comm_.together([&] { handles_->make_room(); });
    result.engine = uses_mpio(settings_) ? Engine::mpio : Engine::direct;

    const bool is_empty = starts_empty(start);
    result.has_contents = !is_empty && settings_.access() != Access::create;
    if (result.engine == Engine::direct && is_empty) {
        result.least_contiguous_bytes =
            engine::direct::least_contiguous_bytes(nodes_.nodes(), rules);
    }
    const engine::Setup setup{.comm = comm_,
                              .nodes = nodes_,
                              .counters = counters,
                              .path = path,
                              .file = result.draft ? &result.draft->file() : nullptr,
                              .id = id,
                              .size_bytes = in.number(),
                              .is_empty = is_empty,
                              .is_in_place = start == Start::in_place,
                              .keeps_contents = result.has_contents,
                              .durable = is_durable,
                              .seals = rules.will_be_sealed,
                              .draft = result.draft.get(),
                              .amend = is_one_file ? mark_as_one_file : nullptr};
    if (result.engine == Engine::mpio) {
        result.backend = engine::mpio::open(setup, file_access_, options.collective);
    } else if (groups_ && is_empty) {
        result.backend = engine::subfiles::open(setup, rules, *groups_);
    } else {
        result.backend = engine::direct::open(setup, rules);
    }
    return result;
}

}  // namespace cistern::collector
