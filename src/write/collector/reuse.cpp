#include "write/collector/reuse.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/sys/directory.hpp"
#include "format/header.hpp"
#include "read/history.hpp"
#include "read/series/contents.hpp"
#include "write/collector/originals.hpp"
#include "write/collector/second_names.hpp"
#include "write/plan/axes.hpp"
#include "write/series/removal.hpp"

namespace cistern::collector {
namespace {

using Kind = plan::ExistingObject::Kind;

struct Survey {
    plan::Originals originals;
    reader::ReuseList record;
};

Survey unpack(std::string_view packed) {
    Survey survey;
    for (Unpacker in(packed); !in.at_end();) {
        const bool is_original = in.flag();
        const std::string path(in.text());
        if (is_original) {
            survey.originals[path] = in.number();
        } else {
            survey.record[path] = {in.number(),
                                   in.flag() ? std::optional(in.number()) : std::nullopt};
        }
    }
    return survey;
}

/// Nothing if the iteration does not exist.
std::optional<reader::ReuseList> present_record(const Settings& settings, std::uint64_t id) {
    const series::Catalog& catalog = settings.catalog();
    if (settings.access() == Access::create && !catalog.pattern().is_one_file()) {
        const bool exists = sys::type_at(catalog.file(id)) == std::filesystem::file_type::regular;
        return exists ? std::optional(reader::ReuseList()) : std::nullopt;
    }
    std::optional<reader::ReuseList> record;
    Outcome unread;
    attempt(unread, [&] { record = series::reuse_list_of(catalog.file(id), id); });
    if (!unread) {
        return record;
    }
    // What is wrong with the file itself is said when it is opened for the change.
    Outcome unopened;
    attempt(unopened, [&] { static_cast<void>(reader::open_whole_file(catalog.file(id), 1)); });
    if (unread->cause != ErrorCode::format || (!unopened && settings.access() != Access::create)) {
        unread->raise();
    }
    return unopened ? std::nullopt : std::optional(reader::ReuseList());  // It is to be replaced.
}

}  // namespace

std::string survey_reuse(const Settings& settings, std::uint64_t id) {
    const series::Catalog& catalog = settings.catalog();
    const std::optional<reader::ReuseList> record = present_record(settings, id);
    if (!record) {
        return {};
    }
    if (settings.access() == Access::create) {
        if (!catalog.pattern().is_one_file()) {
            series::refuse_foreign("replace", catalog.file(id), id);
        }
        series::refuse_if_reused(catalog, "replace", id);
        return {};
    }
    if (series::is_of_other_series(catalog, id)) {
        series::refuse_foreign("change", catalog.file(id), id);
    }
    const auto paths = catalog.ledger().reused_paths(id);
    if (const Outcome doubt = catalog.ledger().doubt_about(id)) {
        doubt->in(concat("cannot change iteration ", id)).raise();
    }
    Packer out;
    for (const auto& [path, user] : with_second_names(catalog, id, paths)) {
        out.flag(true).text(path).number(user);
    }
    for (const auto& [path, origin] : *record) {
        out.flag(false).text(path).number(origin.iteration).flag(origin.digest.has_value());
        if (origin.digest) {
            out.number(*origin.digest);
        }
    }
    return out.take();
}

void survey_again(const Settings& settings, std::uint64_t id, std::string_view survey) {
    const plan::Originals before = unpack(survey).originals;
    for (const auto& [path, user] : unpack(survey_reuse(settings, id)).originals) {
        if (!before.contains(path)) {
            throw ChangedError(concat("cannot change iteration ", id,
                                      ": another job has made iteration ", user, " reuse its ",
                                      quote(path), " meanwhile"));
        }
    }
}

plan::Inventory protect(plan::Inventory inventory, std::string_view survey) {
    auto [originals, record] = unpack(survey);
    inventory.protect(std::move(originals));
    for (const auto& entry : record) {
        if (plan::Node* const node = inventory.find(entry.first)) {
            node->kind = Kind::link;  // Also a virtual dataset.
            node->type.reset();
        }
    }
    return inventory;
}

std::shared_ptr<const plan::Additions> plan_additions(
    const series::Catalog& catalog, std::string_view survey,
    const std::optional<series::RunMark>& mark, plan::Inventory& inventory,
    const plan::Attributes& attributes, const std::function<void(const std::string&)>& warn) {
    const auto& nodes = inventory.nodes();
    const auto is_concerned = [](const auto& entry) {
        const plan::Node& node = entry.second;
        return node.reused_from || node.is_placeholder || !node.dimensions.empty();
    };
    if (!mark && survey.empty() && std::ranges::none_of(nodes, is_concerned)) {
        return nullptr;
    }
    reader::ReuseList record = unpack(survey).record;
    const bool had_record = !record.empty();
    std::erase_if(record, [&](const auto& entry) {
        const auto node = find_nearest(nodes, entry.first);
        return node == nodes.end() || node->second.kind != Kind::link || !node->second.is_inherited;
    });
    plan::Additions additions;
    record.merge(link_originals(catalog, inventory, additions));
    if (!record.empty()) {
        additions.attributes[""].set({reader::reuse_attribute, reader::to_attribute(record)});
    } else if (had_record) {
        additions.attributes[""].remove(reader::reuse_attribute);
    }
    if (mark) {
        additions.attributes[""].set({format::run_attribute, series::to_attribute(*mark)});
    }
    plan::plan_scales(inventory, attributes, warn, additions);
    return additions.empty() ? nullptr
                             : std::make_shared<const plan::Additions>(std::move(additions));
}

}  // namespace cistern::collector
