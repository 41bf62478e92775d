#include "read/source_files.hpp"

#include "base/message.hpp"
#include "hdf5/named_file.hpp"
#include "read/links.hpp"

namespace cistern::reader {
namespace {

/// Counts the virtual datasets that this thread is reading through.
class Nesting {
public:
    Nesting() {
        constexpr int most = 16;
        if (depth_ == most) {
            throw UnsupportedError(concat("virtual datasets are nested more than ", most, " deep"));
        }
        ++depth_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

private:
    static inline thread_local int depth_ = 0;
};

}  // namespace

SourceFiles::SourceFiles()
    : handles_(std::make_shared<h5::HandleManager>(default_open_files)),
      parent_(handles_->new_key()) {}

SourceFiles::SourceFiles(std::shared_ptr<h5::HandleManager> handles, h5::HandleManager::Key parent)
    : handles_(std::move(handles)), parent_(parent) {}

Source& SourceFiles::file_of(const Dataset& dataset, const std::string& name) {
    if (handles_->is_open(parent_)) {
        static_cast<void>(handles_->get(parent_, {}));  // Counts as a use.
    }
    const std::filesystem::path& parent = dataset.image().absolute_path();
    std::unique_ptr<Source>& file = files_[{parent, name}];
    if (!file) {
        const std::optional<std::filesystem::path> path = h5::find_named_file(name, parent);
        if (!path) {
            throw NotFoundError("there is no such file");
        }
        file = std::make_unique<Source>(*path, std::nullopt, handles_, CommRank());
    }
    return *file;
}

void SourceFiles::use(const Dataset& dataset, const h5::Mapping& mapping,
                      const std::function<void(OpenFile::Current&)>& work) {
    const Nesting nesting;
    try {
        if (mapping.file == ".") {
            const h5::File file(h5::check(H5Iget_file_id(dataset.id()), "find the dataset's file"));
            OpenFile::Current source{mapping.dataset,
                                     Dataset(open_dataset(file, mapping.dataset)),
                                     {},
                                     shared_from_this()};
            work(source);
            return;
        }
        file_of(dataset, mapping.file)
            .run([&] { return "its source " + quote(mapping.dataset); },
                 [&](OpenFile& file) { work(file.use(mapping.dataset)); });
    } catch (const NotFoundError& error) {
        throw FormatError(concat("the source ", quote(mapping.dataset), " in ", quote(mapping.file),
                                 " of this virtual dataset is missing: ", error.what()));
    }
}

}  // namespace cistern::reader
