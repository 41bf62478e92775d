#include <cistern/reader.hpp>

#include "base/message.hpp"
#include "base/path.hpp"
#include "hdf5/scales.hpp"
#include "read/attribute.hpp"
#include "read/blocks.hpp"
#include "read/indexed.hpp"
#include "read/links.hpp"
#include "read/request.hpp"
#include "read/share.hpp"

namespace cistern {
namespace {

using detail::AttributeName;
using reader::OpenFile;
using reader::Source;

Source& checked(const std::shared_ptr<Source>& source) {
    if (!source) {
        throw UsageError("this Reader has been moved from");
    }
    return *source;
}

/// Runs `work(OpenFile::Current&)`.
template <class Work>
auto with_dataset(Source& source, const char* verb, std::string_view name, const Work& work) {
    return source.run([&] { return concat(verb, ' ', quote(name)); },
                      [&](OpenFile& file) { return work(file.use(name)); });
}

/// Runs `work(root, path)` for an object of the iteration or, without a path, the root group.
template <class Task, class Work>
auto with_object(Source& source, std::optional<std::string_view> path, const Task& task,
                 const Work& work) {
    return source.run([&] { return concat(task(), path ? quote(*path) : "the root group"); },
                      [&](OpenFile& file) {
                          if (!path) {
                              return work(file.file, "");
                          }
                          const std::string normal =
                              normal_path(*path, reader::path_start(file.root));
                          file.reused.expect(file.root, normal);
                          return work(file.root, normal);
                      });
}

/// Runs `work(reader::Attribute)`.
template <class Work>
auto with_attribute(Source& source, const AttributeName& attribute, const Work& work) {
    return with_object(
        source, attribute.path,
        [&] { return concat("read the attribute ", quote(attribute.name), " of "); },
        [&](hid_t root, const std::string& path) {
            validate_attribute_name(attribute.name);
            return std::invoke(work, reader::Attribute(root, path, std::string(attribute.name)));
        });
}

std::vector<std::string> attributes_of(Source& source, std::optional<std::string_view> path) {
    return with_object(
        source, path, [] { return "list the attributes of "; }, reader::attribute_names);
}

std::vector<std::string> objects(Source& source, H5O_type_t kind) {
    return source.run([] { return "list the objects"; },
                      [&](OpenFile& file) {
                          std::vector<std::string> paths = reader::list(file.root, kind);
                          file.reused.complete(file.root, kind, paths);
                          return paths;
                      });
}

}  // namespace

Reader::Reader(std::shared_ptr<Source> source) noexcept : source_(std::move(source)) {}

Reader Reader::open_file(const std::filesystem::path& path) {
    return Reader(std::make_shared<Source>(
        path, std::nullopt, std::make_shared<h5::HandleManager>(reader::default_open_files),
        reader::CommRank{}));
}

std::vector<std::string> Reader::datasets() const {
    return objects(checked(source_), H5O_TYPE_DATASET);
}

std::vector<std::string> Reader::groups() const {
    return objects(checked(source_), H5O_TYPE_GROUP);
}

bool Reader::contains(std::string_view name) const {
    const auto is_listed = [](hid_t root, const std::string& path) {
        const H5O_type_t kind = reader::kind_of(root, path);
        return kind == H5O_TYPE_GROUP ||
               (kind == H5O_TYPE_DATASET && !h5::is_placeholder(root, path));
    };
    return with_object(
        checked(source_), name, [] { return "look for "; }, is_listed);
}

DatasetInfo Reader::info(std::string_view name) const {
    return with_dataset(checked(source_), "inspect", name,
                        [](const OpenFile::Current& open) { return open.dataset.info(); });
}

Box Reader::share(std::string_view name) const {
    return with_dataset(checked(source_), "inspect", name, [&](const auto& open) {
        const Shape& shape = open.dataset.shape();
        return shape.empty() ? Box() : reader::share_of(shape, {0}, source_->comm_rank());
    });
}

Box Reader::share(std::string_view name, const Shape& grid) const {
    return with_dataset(checked(source_), "share", name, [&](const auto& open) {
        return reader::share_of(open.dataset.shape(), grid, source_->comm_rank());
    });
}

std::vector<Box> Reader::blocks(std::string_view name) const {
    return with_dataset(checked(source_), "inspect", name, [](const auto& open) {
        return reader::stored_regions(open.dataset, *open.source_files);
    });
}

void Reader::read_bytes(std::string_view name, const MutableBuffer& buffer,
                        const Block& block) const {
    if (block.spec().ids) {
        reader::IndexedReading(*this, name, buffer, block).read_block();
        return;
    }
    with_dataset(checked(source_), "read", name,
                 [&](auto& open) { reader::read_block(open, block, buffer); });
}

void Reader::fill(const detail::Sink& sink, std::string_view name, const Box* box) const {
    with_dataset(checked(source_), "read", name,
                 [&](auto& open) { reader::read_vector(open, box, sink); });
}

std::vector<std::string> Reader::attributes(std::string_view path) const {
    return attributes_of(checked(source_), path);
}

std::vector<std::string> Reader::file_attributes() const {
    return attributes_of(checked(source_), std::nullopt);
}

AttributeInfo Reader::attribute_info(std::string_view path, std::string_view name) const {
    return with_attribute(checked(source_), {path, name}, &reader::Attribute::info);
}

AttributeInfo Reader::file_attribute_info(std::string_view name) const {
    return with_attribute(checked(source_), {std::nullopt, name}, &reader::Attribute::info);
}

void Reader::fill(const detail::Sink& sink, const AttributeName& attribute, bool single) const {
    with_attribute(checked(source_), attribute,
                   [&](const reader::Attribute& open) { open.read(sink, single); });
}

Value Reader::stored_value(const AttributeName& attribute) const {
    return with_attribute(checked(source_), attribute, &reader::Attribute::value);
}

}  // namespace cistern
