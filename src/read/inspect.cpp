#include <cistern/detail/inspect.hpp>

#include "base/message.hpp"
#include "base/path.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/refusals.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/walk.hpp"
#include "read/attribute.hpp"
#include "read/elsewhere.hpp"
#include "read/links.hpp"
#include "read/memory.hpp"
#include "read/request.hpp"
#include "read/series/runs.hpp"
#include "read/series/subfiles.hpp"

#include <deque>
#include <map>

namespace cistern::detail {
namespace {

using reader::location;
using reader::OpenFile;

/// Tells groups apart, also across files: the file's device and inode, and the group's address.
using GroupKey = std::tuple<std::uint64_t, std::uint64_t, h5::Address>;

GroupKey key_of(hid_t group) {
    const sys::Identity file = h5::image_of(group)->base().identity();
    return {file.device, file.inode, h5::address_of(group)};
}

/// Follows all links, level by level. A fault in one object does not hide the others.
class Walk {
public:
    explicit Walk(OpenFile& file) : root_(file.root), reused_(file.reused) {}

    std::vector<Link> from(const std::string& start) && {
        std::vector<Link> links;
        hard_.push_back({start});
        while (!hard_.empty() || !indirect_.empty()) {
            std::deque<Link>& queue = hard_.empty() ? indirect_ : hard_;
            Link& link = links.emplace_back(std::move(queue.front()));
            queue.pop_front();
            if (const Outcome failure = try_to_follow(link)) {
                link.target = failure->cause == ErrorCode::format ? Link::Target::damaged
                                                                  : Link::Target::unreadable;
                link.fault = failure->message;
            }
        }
        std::ranges::sort(links, {}, &Link::path);
        return links;
    }

private:
    Outcome try_to_follow(Link& link) {
        const h5::Refusals refusals;
        Outcome failure;
        attempt(failure, [&] { follow(link); });
        Outcome refusal;
        attempt(refusal, [&] { refusals.check(); });
        return refusal ? refusal : failure;
    }

    void follow(Link& link) {
        reused_.expect(root_, link.path);
        const H5O_type_t kind = reader::kind_of(root_, link.path);
        if (kind == H5O_TYPE_GROUP) {
            enter(link);
        } else if (kind == H5O_TYPE_DATASET) {
            link.target = Link::Target::dataset;
        } else if (kind == H5O_TYPE_NAMED_DATATYPE) {
            link.target = Link::Target::named_type;
        }
    }

    void enter(Link& link) {
        const h5::Group group(
            h5::check(H5Gopen2(root_, location(link.path), H5P_DEFAULT), "open", link.path));
        const auto [first, is_new] = entered_.try_emplace(key_of(group), link.path);
        if (!is_new) {
            link.target = Link::Target::known_group;
            link.same_as = first->second;
            return;
        }
        link.target = Link::Target::group;
        const std::string prefix = link.path.empty() ? "" : link.path + '/';
        const std::size_t most = most_levels(reader::path_start(root_));
        const bool is_too_deep = std::cmp_greater_equal(std::ranges::count(prefix, '/'), most);
        h5::for_each_link(
            group, ".", h5::Order::by_name, [&](const char* name, const H5L_info_t& info) {
                if (is_too_deep) {
                    throw UnsupportedError(
                        concat("its members are nested more than ", most, " levels deep"));
                }
                add_member(group, name, info, {prefix + name});
            });
    }

    void add_member(hid_t group, const char* name, const H5L_info_t& info, Link member) {
        if (info.type == H5L_TYPE_HARD && h5::is_placeholder(group, name)) {
            return;
        }
        if (info.type != H5L_TYPE_HARD) {
            member.kind = info.type == H5L_TYPE_SOFT ? Link::Kind::soft : Link::Kind::external;
            member.destination = reader::destination(group, name, info);
        }
        (info.type == H5L_TYPE_HARD ? hard_ : indirect_).push_back(std::move(member));
    }

    hid_t root_;
    reader::Reused& reused_;
    std::deque<Link> hard_;
    std::deque<Link> indirect_;  ///< Soft and external links, which wait until `hard_` is empty.
    std::map<GroupKey, std::string> entered_;
};

}  // namespace

std::vector<Link> Inspector::links(std::string_view start) const {
    return reader_.source_->run(
        [] { return "list the objects"; },
        [&](OpenFile& file) {
            return Walk(file).from(normal_path(start, reader::path_start(file.root)));
        });
}

void Inspector::read_stored(std::string_view name, const Box& box) const {
    const auto read = [&](OpenFile& file) {
        OpenFile::Current& open = file.use(name);
        reader::check_memory(box.shape.elements(), open.dataset.element_bytes());
        // A converter that does nothing needs no room for its results, but a place for each.
        std::vector<std::byte> places(box.shape.elements());
        reader::transfer(open, {box, places.data(), layout::View::dense(box.shape, 1),
                                [](const Row& /*row*/) {}});
    };
    reader_.source_->run([&] { return concat("read ", quote(name)); }, read);
}

void Inspector::read_attributes(std::string_view path) const {
    for (const std::string& name : reader_.attributes(path)) {
        reader_.source_->run(
            [&] { return concat("read the attribute ", quote(name), " of ", quote(path)); },
            [&](OpenFile& file) {
                const std::string normal = normal_path(path, reader::path_start(file.root));
                reader::Attribute(file.root, normal, name).read_stored();
            });
    }
}

DatasetInfo Inspector::info_with_subfiles(std::string_view name) const {
    DatasetInfo info = reader_.info(name);
    const auto add_parts = [&](OpenFile& file) {
        OpenFile::Current& open = file.use(name);
        if (open.dataset.route() != reader::Dataset::Route::mappings) {
            return;
        }
        for (const h5::Mapping& mapping : open.dataset.mappings().all()) {
            if (series::is_subfile_name(mapping.file)) {
                const DatasetInfo part = reader::source_info(open, mapping);
                info.filters = part.filters;
                info.stored_bytes += part.stored_bytes;
            }
        }
    };
    reader_.source_->run([&] { return concat("inspect ", quote(name)); }, add_parts);
    return info;
}

std::vector<std::filesystem::path> subfiles_of(const std::filesystem::path& file) {
    return series::subfiles_if_known(file).value_or(std::vector<std::filesystem::path>());
}

void check_subfiles_exist(const std::filesystem::path& file) { series::check_subfiles_exist(file); }

void warn_of_two_runs(const std::filesystem::path& series) {
    Outcome ignored;  // Whoever reads the series meets that error too.
    attempt(ignored, [&] {
        const series::Catalog catalog(series);
        const series::Runs runs(catalog);
        if (const auto conflict = runs.highest() ? runs.conflict(*runs.highest()) : std::nullopt) {
            warn(*conflict);
        }
    });
}

}  // namespace cistern::detail
