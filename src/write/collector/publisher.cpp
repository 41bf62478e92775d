#include "write/collector/publisher.hpp"

#include "base/message.hpp"
#include "read/series/temporary.hpp"
#include "write/collector/reuse.hpp"

namespace cistern::collector {

std::optional<series::RunMark> Publisher::prepare(const plan::Inventory& inventory) {
    if (!catalog_.pattern().is_one_file()) {
        catalog_.ledger().refresh();
        for (const auto& entry : inventory.nodes()) {
            if (const auto id = entry.second.reused_from; id && !originals_.contains(*id)) {
                series::restore_name(catalog_.target(*id));
                originals_[*id] = sys::identity_if_any(catalog_.file(*id));
            }
        }
    }
    return run_.mark_for(id_, settings_.access() == Access::create);
}

bool Publisher::publish(IterationFile& file, bool may_call_hdf5) {
    series::Draft& draft = *file.draft;
    series::Ledger& ledger = catalog_.ledger();
    if (catalog_.pattern().is_one_file()) {
        publish_draft(draft);
        ledger.note_file(identity_);
        return true;
    }
    draft.finish();
    if (draft.is_durable() && !originals_.empty()) {
        if (!may_call_hdf5) {
            return false;
        }
        ledger.sync({id_});  // This iteration is on disk only once its originals are.
    }
    series::SeriesLock::Turn turn = ledger.take_turn();
    for (const auto& [id, version] : originals_) {
        if (sys::identity_if_any(catalog_.file(id)) != version) {
            throw ChangedError(concat("cannot reuse a part of iteration ", id,
                                      ": another job has changed or removed it meanwhile"));
        }
    }
    if (sys::identity_if_any(catalog_.file(id_))) {
        if (!may_call_hdf5) {
            return false;
        }
        survey_again(settings_, id_, file.reuse_survey);
    }
    publish_draft(draft);
    ledger.end_turn(std::move(turn));
    return true;
}

void Publisher::publish_draft(series::Draft& draft) {
    identity_ = draft.publish();
    catalog_.ledger().note_commit(id_, draft.is_durable());
}

}  // namespace cistern::collector
