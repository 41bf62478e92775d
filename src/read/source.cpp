#include "read/source.hpp"

#include "base/message.hpp"
#include "base/path.hpp"
#include "base/sys/directory.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/scales.hpp"
#include "read/digest.hpp"
#include "read/links.hpp"
#include "read/source_files.hpp"

namespace cistern::reader {
namespace {

void check_identity(const sys::Identity& found, const sys::Identity& expected) {
    if (found != expected) {
        throw ChangedError(concat("the file has been ",
                                  found.inode != expected.inode ? "replaced" : "changed",
                                  " since this Reader opened it; open it again"));
    }
}

}  // namespace

void check_unchanged(const h5::Image& image) {
    check_identity(image.base().identity(), image.first_identity());
}

OpenFile::Current& OpenFile::use(std::string_view name) {
    if (!current || current->name != name) {
        current.reset();
        const std::string path = normal_path(name, path_start(root));
        reused.expect(root, path);
        Current open{std::string(name), Dataset(open_dataset(root, path)), {}, source_files};
        const Dataset& dataset = open.dataset;
        if (dataset.route() != Dataset::Route::contiguous && h5::is_placeholder(dataset.id())) {
            throw NotFoundError("it is the name of an axis without coordinates, not a dataset");
        }
        reused.verify(root, path, dataset.file(), [&] { return digest_of(open); });
        current = std::move(open);
    }
    return *current;
}

Source::Source(const std::filesystem::path& path, std::optional<std::uint64_t> iteration,
               std::shared_ptr<h5::HandleManager> handles, CommRank comm_rank,
               std::shared_ptr<const h5::Preload> preload)
    : name_(path),
      path_(path),
      iteration_(iteration),
      handles_(std::move(handles)),
      key_(handles_->new_key()),
      comm_rank_(comm_rank),
      preload_(std::move(preload)),
      source_files_(std::make_shared<SourceFiles>(handles_, key_)) {
    const h5::Quiet quiet;
    static_cast<void>(open());
    std::error_code ignored;  // The relative path still works where it is.
    path_ = std::filesystem::current_path(ignored) / path;
}

Source::~Source() {
    Outcome ignored;  // Nothing was written.
    attempt(ignored, [&] { handles_->close(key_); });
}

std::shared_ptr<OpenFile> Source::open() {
    std::shared_ptr<OpenFile> fresh;
    static_cast<void>(handles_->get(key_, [&] {
        h5::File file = h5::open_for_reading(path_, preload_);
        const std::shared_ptr<const h5::Image> image = h5::image_of(file);
        const sys::Identity found = image->first_identity();
        identity_ = identity_.value_or(found);
        check_identity(found, *identity_);
        fresh = std::make_shared<OpenFile>(
            OpenFile{file, open_root(file, *image), image, source_files_});
        return file;
    }));
    if (fresh) {
        handles_->attach(key_, fresh);
        open_ = fresh;
        return fresh;
    }
    std::shared_ptr<OpenFile> file = open_.lock();
    check_unchanged(*file->image);
    return file;
}

h5::Group Source::open_root(hid_t file, const h5::Image& image) const {
    const h5::Refusals refusals;
    h5::Group root;
    Outcome failure;
    attempt(failure, [&] { root = find_root(file); });
    refusals.check();
    if (failure) {
        Outcome change;
        attempt(change, [&] { check_unchanged(image); });
        (change ? change->in("open " + quote(name_.native())) : *failure).raise();
    }
    return root;
}

h5::Group Source::find_root(hid_t file) const {
    std::optional<std::string> root = "/";
    if (iteration_) {
        h5::check_format(file, name_);
        root = h5::find_iteration(file, *iteration_);
    }
    if (!root) {
        throw NotFoundError(
            concat("there is no iteration ", *iteration_, " in ", quote(name_.native())));
    }
    return h5::Group(h5::check(H5Gopen2(file, root->c_str(), H5P_DEFAULT),
                               concat("open ", quote(*root), " in"), name_.native()));
}

void Source::check_still_named() const {
    if (sys::type_at(path_) == std::filesystem::file_type::not_found) {
        throw ChangedError("the file has been removed since this Reader opened it");
    }
    check_identity(sys::identity_at(path_), *identity_);
}

Failure Source::real_cause(const h5::Refusals& refusals) const {
    const Failure apparent = Failure::current();
    const std::shared_ptr<OpenFile> file = open_.lock();
    Outcome cause;
    attempt(cause, [&] { refusals.check(); });
    if (cause && file) {  // What was learnt meanwhile may be wrong.
        file->current.reset();
        file->reused = {};
    }
    attempt(cause, [&] {
        if (file) {
            check_unchanged(*file->image);
        }
        if (apparent.cause != ErrorCode::format) {
            return;
        }
        if (file && file->current) {
            check_unchanged(file->current->dataset.image());  // It may lie in another file.
        }
        // An iteration that is replaced or removed takes its subfiles and its originals along.
        check_still_named();
    });
    cause = cause.value_or(apparent);
    cause->rank = comm_rank_.rank;
    return *cause;
}

Opened open_iteration(const std::filesystem::path& file, std::uint64_t id,
                      std::shared_ptr<h5::HandleManager> handles, CommRank comm_rank,
                      std::shared_ptr<const h5::Preload> preload) {
    const auto source =
        std::make_shared<Source>(file, id, std::move(handles), comm_rank, std::move(preload));
    return {Reader(source), source->identity()};
}

}  // namespace cistern::reader
