#include "write/repack/salvage.hpp"

#include "read/links.hpp"
#include "read/verify.hpp"

namespace cistern::repacking {
namespace {

/// Empty if `work` finds no damage.
std::string damage_in(const std::function<void()>& work) {
    Outcome outcome;
    attempt(outcome, work);
    if (outcome && outcome->cause != ErrorCode::format) {
        outcome->raise();
    }
    return outcome ? outcome->message : std::string();
}

}  // namespace

void find_losses(const reader::Source& original, Settings& options) {
    using Target = LinkInfo::Target;
    const reader::Tree& tree = original.tree();
    for (const LinkInfo& link : reader::links_below(tree, "")) {
        const std::string path = '/' + link.path;
        const bool is_group = link.target == Target::group;
        std::string damage = link.target == Target::damaged ? link.fault : "";
        if (link.path.empty() && !damage.empty()) {
            throw FormatError("nothing can be saved, since its root group is lost: " + damage);
        }
        if (is_group || link.target == Target::dataset || link.target == Target::named_type) {
            damage = damage_in([&] {
                const std::shared_ptr<const reader::Entry> entry = tree.at(link.path);
                reader::verify_attributes(*entry);
                if (link.target == Target::dataset) {
                    reader::verify_values(entry->dataset());
                }
            });
        }
        if (!damage.empty()) {
            (is_group ? options.without_attributes : options.left_out).insert(path);
            options.salvage(path, is_group ? "its attributes: " + damage : damage);
        }
    }
}

}  // namespace cistern::repacking
