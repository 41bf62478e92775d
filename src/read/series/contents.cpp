#include "read/series/contents.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/text_attribute.hpp"
#include "read/series/catalog.hpp"

namespace cistern::series {
namespace {

namespace fs = std::filesystem;

Contents read_contents(const fs::path& path, std::uint64_t id) {
    const h5::Quiet quiet;
    const h5::File file = h5::open_for_reading(path);
    const std::vector<std::uint64_t> ids = h5::iterations_in(file);
    if (ids.size() > 1 ||
        (h5::has_group(file, "/header") &&
         h5::has_attribute(h5::open_object(file, "/header"), one_file_attribute))) {
        return Contents::other_series;
    }
    if (ids.empty() || ids[0] == id) {
        return ids.empty() ? Contents::other : Contents::iteration;
    }
    // `a15.h5` is also iteration 5 of `a1%T.h5`.
    return std::to_string(id).ends_with(std::to_string(ids[0])) ? Contents::other_series
                                                                : Contents::other;
}

}  // namespace

Contents contents_of(const fs::path& file, std::uint64_t id) {
    try {
        return sys::type_at(file) == fs::file_type::regular ? read_contents(file, id)
                                                            : Contents::iteration;
    } catch (const FormatError&) {
        return Contents::iteration;
    } catch (const NotFoundError&) {
        return Contents::iteration;  // Another job has just removed it.
    }
}

bool is_of_other_series(const Catalog& catalog, std::uint64_t id) {
    return !catalog.pattern().is_one_file() &&
           contents_of(catalog.file(id), id) == Contents::other_series;
}

void refuse_foreign(std::string_view verb, const fs::path& file, std::uint64_t id) {
    if (const Contents contents = contents_of(file, id); contents != Contents::iteration) {
        throw UsageError(concat(
            "cannot ", verb, " iteration ", id, ": ", quote(file.native()), " has its name, but ",
            contents == Contents::other ? "does not hold it" : "belongs to another series",
            "; move that file away, or give this series another name"));
    }
}

bool visit_iteration(const fs::path& file, std::uint64_t id,
                     const std::function<void(hid_t)>& visit) {
    if (sys::type_at(file) != fs::file_type::regular) {
        return false;
    }
    const h5::Quiet quiet;
    h5::File opened;
    try {
        opened = h5::open_for_reading(file);
    } catch (const NotFoundError&) {
        return false;  // Another job has just removed it.
    }
    const std::optional<std::string> group = h5::find_iteration(opened, id);
    if (group) {
        visit(h5::open_object(opened, *group));
    }
    return group.has_value();
}

std::optional<h5::ReuseRecord> reuse_record_of(const fs::path& file, std::uint64_t id) {
    std::optional<h5::ReuseRecord> record;
    visit_iteration(file, id, [&](hid_t group) { record = h5::read_reuse_record(group); });
    return record;
}

}  // namespace cistern::series
