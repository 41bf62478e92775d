#include <cistern/reader.hpp>

#include "base/message.hpp"
#include "read/attribute.hpp"
#include "read/blocks.hpp"
#include "read/indexed.hpp"
#include "read/links.hpp"
#include "read/request.hpp"
#include "read/scales.hpp"
#include "read/share.hpp"
#include "read/source.hpp"

#include <cistern/detail/reading.hpp>

namespace cistern {
namespace {

using detail::AttributeName;
using reader::Source;

/// Runs `work(Source)` as `Source::run` does; for a history that has grown, on a later version.
template <class Task, class Work>
auto with_source(const Reader& reader, const Task& task, const Work& work) {
    const Source& first = Source::of(reader);
    for (int tries_left = 1000;; --tries_left) {
        const auto later = first.follower ? first.follower->later_version() : nullptr;
        const Source& source = later ? *later : first;
        try {
            return source.run(task, [&] { return work(source); });
        } catch (const ChangedError&) {
            if (!first.follower || tries_left == 0 || !first.follower->catch_up(first)) {
                throw;
            }
        }
    }
}

/// Runs `work(reader::Dataset)`.
template <class Work>
auto with_dataset(const Reader& reader, const char* verb, std::string_view name, const Work& work) {
    const Source& first = Source::of(reader);
    return with_source(
        reader, [&] { return concat(verb, ' ', quote(name)); },
        [&](const Source& source) {
            const auto dataset = source.tree().dataset(name);
            return &source == &first ? std::invoke(work, *dataset)
                                     : std::invoke(work, reader::Dataset(dataset->object(),
                                                                         first.follower->rows()));
        });
}

/// Runs `work(entry, start)` for an object of the iteration or, without a path, the root group.
template <class Task, class Work>
auto with_object(const Reader& reader, std::optional<std::string_view> path, const Task& task,
                 const Work& work) {
    return with_source(
        reader, [&] { return concat(task(), path ? quote(*path) : "the root group"); },
        [&](const Source& source) {
            const reader::Tree& tree = path ? source.tree() : source.file().tree();
            return work(*tree.at(path.value_or("")), tree.start());
        });
}

/// Runs `work(reader::Attribute)`.
template <class Work>
auto with_attribute(const Reader& reader, const AttributeName& attribute, const Work& work) {
    return with_object(
        reader, attribute.path,
        [&] { return concat("read the attribute ", quote(attribute.name), " of "); },
        [&](const reader::Entry& entry, PathStart /*start*/) {
            return std::invoke(work, reader::Attribute::of(entry, attribute.name));
        });
}

std::vector<std::string> attributes_of(const Reader& reader, std::optional<std::string_view> path) {
    return with_object(
        reader, path, [] { return "list the attributes of "; }, reader::attribute_names);
}

/// Runs `work(reader::Tree)`.
template <class Work>
auto listing(const Reader& reader, const Work& work) {
    return with_source(
        reader, [] { return "list the objects"; },
        [&](const Source& source) { return work(source.tree()); });
}

}  // namespace

Reader::Reader(std::shared_ptr<const Source> source) noexcept : source_(std::move(source)) {}

Reader Reader::open_file(const std::filesystem::path& path, std::size_t threads,
                         Checking checking) {
    Reader opened(reader::open_whole_file(path, threads, reader::trust_for(checking)));
    reader::warn_if_open_elsewhere(opened);
    return opened;
}

bool Reader::is_sealed() const { return Source::of(*this).file().disk().seal().table != nullptr; }

std::vector<std::string> Reader::datasets() const {
    return listing(*this, [](auto& tree) { return paths_below(tree, LinkInfo::Target::dataset); });
}

std::vector<std::string> Reader::groups() const {
    return listing(*this, [](auto& tree) { return paths_below(tree, LinkInfo::Target::group); });
}

std::vector<LinkInfo> Reader::links(std::string_view start) const {
    return listing(*this, [&](auto& tree) { return links_below(tree, start); });
}

bool Reader::contains(std::string_view name) const {
    using Kind = format::decode::Object::Kind;
    return with_source(
        *this, [&] { return "look for " + quote(name); },
        [&](const Source& source) {
            const auto entry = source.tree().find(name);
            const Kind kind = entry ? entry->object().kind() : Kind::unknown;
            return kind == Kind::group ||
                   (kind == Kind::dataset && !reader::is_placeholder(entry->object()));
        });
}

DatasetInfo Reader::info(std::string_view name) const {
    return with_dataset(*this, "inspect", name, &reader::Dataset::info);
}

Shape Reader::shape(std::string_view name) const {
    return with_dataset(*this, "inspect", name, &reader::Dataset::shape);
}

Type Reader::type(std::string_view name) const {
    return with_dataset(*this, "inspect", name, &reader::Dataset::type);
}

Box Reader::share(std::string_view name) const {
    return with_dataset(*this, "inspect", name, [&](const reader::Dataset& dataset) {
        const Shape& shape = dataset.shape();
        return shape.empty() ? Box() : reader::share_of(shape, {0}, source_->comm_rank());
    });
}

Box Reader::share(std::string_view name, const Shape& grid) const {
    return with_dataset(*this, "share", name, [&](const reader::Dataset& dataset) {
        return reader::share_of(dataset.shape(), grid, source_->comm_rank());
    });
}

std::vector<Box> Reader::blocks(std::string_view name) const {
    return with_dataset(*this, "inspect", name, reader::stored_regions);
}

void Reader::read_bytes(std::string_view name, const MutableBuffer& buffer,
                        const Block& block) const {
    if (block.spec().ids) {
        reader::IndexedReading(*this, name, buffer, block).read_block();
        return;
    }
    with_dataset(*this, "read", name,
                 [&](const reader::Dataset& dataset) { read_block(dataset, block, buffer); });
}

Value Reader::read_value(std::string_view name, const Box& box) const {
    return with_dataset(*this, "read", name, [&](const reader::Dataset& dataset) {
        return reader::read_value(dataset, box);
    });
}

void Reader::fill(const detail::Sink& sink, std::string_view name, const Box* box) const {
    with_dataset(*this, "read", name, [&](const reader::Dataset& dataset) {
        read_vector(dataset, box != nullptr ? *box : dataset.whole(), sink);
    });
}

std::vector<std::string> Reader::attributes(std::string_view path) const {
    return attributes_of(*this, path);
}

std::vector<std::string> Reader::file_attributes() const {
    return attributes_of(*this, std::nullopt);
}

AttributeInfo Reader::attribute_info(std::string_view path, std::string_view name) const {
    return with_attribute(*this, {path, name}, &reader::Attribute::info);
}

AttributeInfo Reader::file_attribute_info(std::string_view name) const {
    return with_attribute(*this, {std::nullopt, name}, &reader::Attribute::info);
}

void Reader::fill(const detail::Sink& sink, const AttributeName& attribute, bool single) const {
    with_attribute(*this, attribute,
                   [&](const reader::Attribute& open) { open.read(sink, single); });
}

Value Reader::stored_value(const AttributeName& attribute) const {
    return with_attribute(*this, attribute, &reader::Attribute::value);
}

std::vector<detail::NamedValue> detail::attribute_values(const Reader& reader,
                                                         std::optional<std::string_view> path) {
    const auto read_all = [](const reader::Entry& entry, PathStart start) {
        std::vector<NamedValue> all;
        all.reserve(entry.attributes().size());
        for (std::string& name : reader::attribute_names(entry, start)) {
            NamedValue& added = all.emplace_back(NamedValue{std::move(name), {}});
            Outcome ignored;  // Asking for it by its name tells why.
            attempt(ignored,
                    [&] { added.value = reader::Attribute::of(entry, added.name).value(); });
        }
        return all;
    };
    return with_object(
        reader, path, [] { return "list the attributes of "; }, read_all);
}

}  // namespace cistern
