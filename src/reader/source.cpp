#include "reader/source.hpp"

#include "core/message.hpp"
#include "core/path.hpp"
#include "h5/file.hpp"
#include "h5/header.hpp"
#include "h5/scales.hpp"
#include "reader/digest.hpp"
#include "reader/links.hpp"
#include "reader/source_files.hpp"

namespace cistern::reader {

OpenFile::Current& OpenFile::use(std::string_view name) {
    if (!current || current->name != name) {
        current.reset();
        const std::string path = normal_path(name);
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
        check_identity(found);
        fresh = std::make_shared<OpenFile>(OpenFile{file, open_root(file), image, source_files_});
        return file;
    }));
    if (fresh) {
        handles_->attach(key_, fresh);
        open_ = fresh;
        return fresh;
    }
    std::shared_ptr<OpenFile> file = open_.lock();
    check_unchanged(*file);
    return file;
}

h5::Group Source::open_root(hid_t file) const {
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

void Source::check_unchanged(const OpenFile& file) const {
    check_identity(file.image->base().identity());
}

void Source::check_identity(const sys::Identity& found) const {
    if (found != *identity_) {
        throw ChangedError(concat("the file has been ",
                                  found.inode != identity_->inode ? "replaced" : "changed",
                                  " since this Reader opened it; open it again"));
    }
}

void Source::rethrow(const std::string& task) const {
    Outcome failure;
    // A change under the read is the real cause of whatever went wrong with it.
    if (const std::shared_ptr<OpenFile> file = open_.lock()) {
        attempt(failure, [&] { check_unchanged(*file); });
    }
    failure = failure.value_or(Failure::current());
    failure->rank = comm_rank_.rank;
    failure->in(concat(task, " in ", quote(name_.native()))).raise();
}

Opened open_iteration(const std::filesystem::path& file, std::uint64_t id,
                      std::shared_ptr<h5::HandleManager> handles, CommRank comm_rank,
                      std::shared_ptr<const h5::Preload> preload) {
    const auto source =
        std::make_shared<Source>(file, id, std::move(handles), comm_rank, std::move(preload));
    return {Reader(source), source->identity()};
}

}  // namespace cistern::reader
