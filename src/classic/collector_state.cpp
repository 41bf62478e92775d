#include "classic/collector_state.hpp"

#include "base/message.hpp"
#include "classic/header.hpp"
#include "hdf5/file.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/header.hpp"
#include "hdf5/naming.hpp"
#include "read/open.hpp"
#include "read/series/temporary.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ranges>

namespace cistern::classic {
namespace {

constexpr std::array mode_names{"FAT_CREATE", "FAT_READ", "FAT_READ_MERGED", "FAT_WRITE"};

long verbosity_from_environment() {
    const char* const text = std::getenv("SPLASH_VERBOSE");
    return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

}  // namespace

CollectorState::CollectorState(std::uint32_t max_files)
    : files_(max_files), is_parallel_(false), verbosity_(verbosity_from_environment()) {}

CollectorState::CollectorState(std::uint32_t max_files, MPI_Comm parent)
    : comm_(parent),
      files_(max_files),
      is_parallel_(true),
      verbosity_(verbosity_from_environment()) {}

hid_t CollectorState::file_to_change(std::int32_t id, Missing missing, const std::string& path,
                                     Change change) {
    const hid_t opened = file(id, missing);
    if (!current_->is_new()) {
        together([&] { expect_changeable(id, path, change, comm_.is_root()); });
    }
    return opened;
}

void CollectorState::expect_changeable(std::int32_t id, const std::string& path, Change change,
                                       bool with_reuse) {
    if (path == SDC_GROUP_CUSTOM) {
        return;
    }
    const hid_t file = files_.peek(file_key(id));
    const std::string link =
        h5::first_link_on(file, change == Change::unlink ? path.substr(0, path.rfind('/')) : path);
    if (!link.empty()) {
        h5::refuse_link(file, link);
    }
    if (with_reuse) {
        current_->reuse().expect_unused(file, static_cast<std::uint64_t>(id), path,
                                        change != Change::amend && h5::has_link(file, path));
    }
}

void CollectorState::reserve_space(std::uint64_t bytes) {
    collectively([&] { current_->reserve(bytes); });
}

void CollectorState::create_together(const Step& create) {
    collectively([&] { current_->create_dataset(create); });
}

hid_t CollectorState::start_edit(Key key, const Edit::Request& request) {
    auto edit = std::make_unique<Edit>(comm_, request);
    const hid_t file = files_.get(key, [&] { return edit->take_file(); });
    edits_.emplace(key, std::move(edit));
    return file;
}

hid_t CollectorState::use_edit(Key key) {
    Edit& edit = *edits_.at(key);
    const hid_t file =
        files_.get(key, []() -> h5::File { throw UsageError("HDF5 has shut down"); });
    edit.start_call(is_changing());
    current_ = &edit;
    return file;
}

hid_t CollectorState::use_alone(std::int32_t id, const std::string& path) {
    current_ = edits_.at(file_key(id)).get();
    if (!current_->is_new()) {
        expect_changeable(id, path, Change::amend, true);
    }
    return files_.peek(file_key(id));
}

void CollectorState::commit(Key key) {
    current_ = nullptr;
    edits_.extract(key).mapped()->commit([&] { files_.close(key); });
}

void CollectorState::discard(Key key) noexcept {
    current_ = nullptr;
    edits_.erase(key);
    Outcome ignored;
    attempt(ignored, [&] { files_.close(key); });
}

std::vector<CollectorState::Key> CollectorState::edited_keys() const {
    const auto keys = std::views::keys(edits_);
    return {keys.begin(), keys.end()};
}

hid_t CollectorState::file_to_read(Key key, const std::function<std::string()>& name) {
    return together([&] {
        if (files_.is_open(key)) {
            const auto image = h5::image_of(files_.peek(key));
            if (image->base().identity() != image->first_identity()) {
                files_.close(key);
            }
        }
        return files_.get(key, [&] { return open_to_read(name()); });
    });
}

void CollectorState::collectively(const Step& work) const {
    if (const Outcome outcome = outcome_of(work)) {
        guarded([&] { outcome->raise(); });
    }
}

void CollectorState::close() {
    if (!mode_) {
        return;
    }
    begin({Need::open, "close", Verbosity::files}, [] {});
    mode_.reset();
    max_id_.reset();
    own_attributes_.clear();
    creation_ = {};
    close_files();
}

void CollectorState::close_files() {
    Outcome first;
    for (const Key key : edited_keys()) {
        const Outcome outcome = outcome_of([&] { commit(key); });
        first = first ? first : outcome;
    }
    together([&] { files_.close_all(); });
    if (first) {
        guarded([&] { first->raise(); });
    }
}

void CollectorState::close_and_report() noexcept {
    Outcome outcome;
    attempt(outcome, [&] {
        // Ranks that are in another call get an error from it, so they too come to close.
        while (mode_ && is_connected()) {
            try {
                close();
            } catch (const splash::DCException& error) {
                log(mode_ ? Verbosity::files : Verbosity::failures, error.what());
            }
        }
    });
    if (outcome) {
        log(Verbosity::failures, outcome->message);
    }
}

void CollectorState::note_iteration(hid_t file, std::int32_t id) {
    if (max_id_ && id > *max_id_) {
        h5::set_max_id(file, id);
        max_id_ = id;
    }
}

void CollectorState::note_removal(hid_t file) {
    if (max_id_) {
        max_id_ = highest_iteration(file);
        h5::set_max_id(file, *max_id_);
    }
}

void CollectorState::keep_open(std::int32_t id, std::string path, h5::Dataset dataset) {
    close_kept_dataset();
    const auto kept =
        std::make_shared<OpenDataset>(OpenDataset{std::move(path), std::move(dataset)});
    files_.attach(file_key(id), kept);
    kept_ = kept;
}

void CollectorState::close_kept_dataset() {
    if (const auto kept = std::exchange(kept_, {}).lock()) {
        kept->dataset.close();
    }
}

std::pair<hid_t, std::string> CollectorState::locate(hid_t file, const std::string& path) const {
    // The path names the iteration, and so the file.
    if (const auto kept = kept_.lock(); kept && kept->path == path) {
        return {kept->dataset, "."};
    }
    return {file, path};
}

hid_t CollectorState::creation_properties(Storage storage, h5::Fill fill) {
    storage.shape = {};  // It has no effect on the list.
    if (!creation_.properties.is_open() || storage != creation_.storage || fill != creation_.fill) {
        creation_ = {storage, fill, h5::creation_properties(storage, fill)};
        if (is_parallel_) {  // So that each rank finds the chunks that it writes.
            h5::check(H5Pset_alloc_time(creation_.properties, H5D_ALLOC_TIME_EARLY),
                      "make a property list");
        }
    }
    return creation_.properties;
}

void CollectorState::log(Verbosity verbosity, const std::string& text) const {
    if (logs(verbosity)) {
        std::fprintf(stderr, "[SPLASH_LOG:%d] %s\n", comm_.rank(), text.c_str());
    }
}

bool CollectorState::logs(Verbosity verbosity) const noexcept {
    return static_cast<long>(verbosity) <= verbosity_;
}

bool CollectorState::is_connected() const noexcept {
    return !is_parallel_ || (comm_.handle() != MPI_COMM_NULL && comm::mpi_is_running());
}

bool CollectorState::is_reading() const noexcept {
    return mode_ == Mode::FAT_READ || mode_ == Mode::FAT_READ_MERGED;
}

void CollectorState::run_first(const Step& check) {
    current_ = nullptr;
    log(call_.verbosity, call_.text);
    if (!is_connected()) {
        throw splash::DCException(call_.text + ": the collector, or MPI, has been finalized");
    }
    const Outcome outcome = outcome_of([&] {
        check_mode();
        check();
    });
    // One reduction tells whether any rank has failed, and whether all have the same hash.
    const std::uint64_t hash = std::hash<std::string>{}(call_.text);
    std::array<std::uint64_t, 3> highest{outcome ? 1U : 0U, hash, ~hash};
    comm_.maximise(highest);
    if (highest[0] != 0) {
        guarded([&] { comm_.agree(outcome); });
    }
    if (highest[1] != ~highest[2]) {
        std::string first = call_.text;
        comm_.broadcast(first);
        run_together([&] {
            if (first != call_.text) {
                throw MismatchError("expected the same call as on rank 0: " + first);
            }
        });
    }
}

void CollectorState::run_together(const Step& work) {
    const Outcome outcome = outcome_of([&] {
        work();
        check_writes();
    });
    guarded([&] { comm_.agree(outcome); });
}

void CollectorState::run_alone(const Step& work) {
    current_ = nullptr;
    log(call_.verbosity, call_.text);
    const Outcome outcome = outcome_of([&] {
        check_mode();
        work();
        check_writes();
    });
    if (outcome) {
        throw splash::DCException(outcome->message);
    }
}

void CollectorState::check_writes() {
    if (current_ != nullptr) {
        current_->check();
    }
}

Outcome CollectorState::outcome_of(const Step& work) const {
    const h5::Quiet quiet;
    Outcome outcome;
    attempt(outcome, work);
    return outcome ? outcome->in(call_.text) : outcome;
}

void CollectorState::check_mode() const {
    if (mode_.has_value() == (call_.need == Need::closed)) {
        throw UsageError(mode_ ? "the collector is open already" : "the collector is not open");
    }
    const bool holds_data = mode_ != Mode::FAT_CREATE;
    const auto is_permitted = [&] {
        switch (call_.need) {
            case Need::write:
                return !is_reading();
            case Need::read:
                return holds_data;
            case Need::attribute:
                return is_parallel_ || holds_data;
            case Need::domain_bounds:
                return is_parallel_ || is_reading();
            case Need::domain:
                return is_parallel_ ? holds_data : is_reading();
            default:
                return true;
        }
    };
    if (!is_permitted()) {
        throw UsageError("not permitted in the mode " + show(*mode_));
    }
}

void check_open_arguments(const char* filename, Mode mode) {
    if (filename == nullptr) {
        throw UsageError("expected a file name, received NULL");
    }
    if (static_cast<std::size_t>(mode) >= mode_names.size()) {
        throw UsageError("expected a FileAccType, received " + show(mode));
    }
    h5::register_filters();  // For files that the modern interface has compressed.
}

std::string show(Mode mode) {
    const auto index = static_cast<std::size_t>(mode);
    return index < mode_names.size() ? mode_names[index] : std::to_string(index);
}

h5::File open_to_read(const std::string& name) {
    const std::string path = series::file_or_backup(name);
    h5::File file = h5::open_for_reading(path);
    reader::check_format(path);
    return file;
}

}  // namespace cistern::classic
