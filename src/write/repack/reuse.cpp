#include "write/repack/reuse.hpp"

#include "base/message.hpp"
#include "read/header.hpp"
#include "read/reuse_list.hpp"

namespace cistern::repacking {
namespace {

/// Calls `visit(path, original)` for each reused dataset, with paths from the root. `original` is
/// empty if it lies in another file.
template <class Visit>
void for_each_reused(const reader::Source& file, const Visit& visit) {
    const auto group_of = [](std::uint64_t id) { return concat("/data/", id); };
    const format::decode::Place root = file.tree().root();
    for (const std::uint64_t id : reader::iterations_in(file.file())) {
        const std::optional<format::decode::Place> group = reader::resolve(root, group_of(id));
        if (!group) {
            continue;
        }
        const std::shared_ptr<const reader::ReuseList> record = reader::reuse_list_of(*group);
        for (const auto& [name, origin] : *record) {
            const std::string source = group_of(origin.iteration);
            if (origin.digest) {
                visit(concat(group_of(id), '/', name),
                      reader::resolve(root, source) ? concat(source, '/', name) : std::string());
            }
        }
    }
}

}  // namespace

std::set<std::string> reused_originals(const reader::Source& file) {
    std::set<std::string> originals;
    for_each_reused(file, [&](const std::string& /*path*/, const std::string& original) {
        if (!original.empty()) {
            originals.insert(original);
        }
    });
    return originals;
}

void verify_reused(const reader::Source& file) {
    for_each_reused(file, [&](const std::string& reused, const std::string& original) {
        const std::string name = reused.substr(1);
        const bool stays_link =
            !original.empty() && reader::first_link_on(file.tree().root(), name);
        if (!stays_link) {
            file.run([&] { return "inspect " + quote(name); },
                     [&] { (void)file.tree().dataset(name); });
        }
    });
}

}  // namespace cistern::repacking
