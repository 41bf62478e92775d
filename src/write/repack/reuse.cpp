#include "write/repack/reuse.hpp"

#include "base/message.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/reuse_record.hpp"

#include <cistern/reader.hpp>

namespace cistern::repacking {
namespace {

/// Calls `visit(path, original)` for each reused dataset, with paths from the root. `original` is
/// empty if it lies in another file.
template <class Visit>
void for_each_reused(hid_t file, const Visit& visit) {
    for (const std::uint64_t id : h5::iterations_in(file)) {
        const std::string group = h5::iteration_path(id);
        if (!h5::has_group(file, group)) {
            continue;
        }
        for (const auto& [name, origin] : h5::read_reuse_record(h5::open_object(file, group))) {
            const std::string source = h5::iteration_path(origin.iteration);
            if (origin.digest) {
                visit(concat(group, '/', name),
                      h5::has_group(file, source) ? concat(source, '/', name) : std::string());
            }
        }
    }
}

}  // namespace

std::set<std::string> reused_originals(hid_t file) {
    std::set<std::string> originals;
    for_each_reused(file, [&](const std::string& /*path*/, const std::string& original) {
        if (!original.empty()) {
            originals.insert(original);
        }
    });
    return originals;
}

void verify_reused(hid_t file, const std::filesystem::path& path) {
    const Reader reader = Reader::open_file(path);
    for_each_reused(file, [&](const std::string& reused, const std::string& original) {
        const std::string name = reused.substr(1);
        const bool stays_link = !original.empty() && !h5::first_link_on(file, name).empty();
        if (!stays_link) {
            static_cast<void>(reader.info(name));
        }
    });
}

}  // namespace cistern::repacking
