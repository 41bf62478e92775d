#include "read/series/contents.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "read/header.hpp"
#include "read/series/listing.hpp"
#include "read/source.hpp"

namespace cistern::series {
namespace {

namespace fs = std::filesystem;

Contents read_contents(const fs::path& path, std::uint64_t id) {
    const reader::Source source(path);
    std::vector<std::uint64_t> ids;
    const auto holds_series = [&] {
        ids = reader::iterations_in(source.file());
        const std::optional<format::decode::Object> header = reader::header_of(source.file());
        return ids.size() > 1 || (header && find_attribute(*header, one_file_attribute));
    };
    if (source.run([] { return "list the iterations"; }, holds_series)) {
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

bool is_of_other_series(const Listing& listing, std::uint64_t id) {
    return !listing.pattern().is_one_file() &&
           contents_of(listing.file(id), id) == Contents::other_series;
}

void refuse_foreign(std::string_view verb, const fs::path& file, std::uint64_t id) {
    if (const Contents contents = contents_of(file, id); contents != Contents::iteration) {
        throw UsageError(concat(
            "cannot ", verb, " iteration ", id, ": ", quote(file.native()), " has its name, but ",
            contents == Contents::other ? "does not hold it" : "belongs to another series",
            "; move that file away, or give this series another name"));
    }
}

std::optional<reader::ReuseList> reuse_list_of(const fs::path& file, std::uint64_t id) {
    if (sys::type_at(file) != fs::file_type::regular) {
        return std::nullopt;
    }
    try {
        const reader::Source source(file, id);
        return source.run([] { return "read what it reuses"; },
                          [&] { return *reader::reuse_list_of(source.tree().root()); });
    } catch (const NotFoundError&) {
        return std::nullopt;  // Or another job has just removed the file.
    }
}

}  // namespace cistern::series
