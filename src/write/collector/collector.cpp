#include "base/message.hpp"
#include "write/collector/iteration.hpp"
#include "write/collector/reading.hpp"
#include "write/collector/restore.hpp"
#include "write/collector/session.hpp"
#include "write/routing/reading.hpp"
#include "write/series/removal.hpp"

#include <cistern/collector.hpp>

namespace cistern {
namespace {

using collector::Session;
using comm::Call;
using comm::CallInfo;

/// Rank 0 asks the disk, and all get its answer.
template <class Ask>
std::vector<std::uint64_t> ids_from_root(Session& session, Ask ask) {
    const std::string bytes = session.comm().from_root([&] {
        Packer out;
        for (const std::uint64_t id : ask(session.settings().catalog())) {
            out.number(id);
        }
        return out.take();
    });
    std::vector<std::uint64_t> ids;
    for (Unpacker in(bytes); !in.at_end();) {
        ids.push_back(in.number());
    }
    return ids;
}

std::optional<std::uint64_t> last_of(const std::vector<std::uint64_t>& ids) {
    return ids.empty() ? std::nullopt : std::optional(ids.back());
}

void check_writable(Session& session, const char* call) {
    if (session.settings().access() == Access::read_only) {
        throw UsageError(concat(call, ": the collector was opened with Access::read_only"), 0);
    }
}

template <class Remove>
void remove_on_root(Session& session, const char* call, Remove remove) {
    check_writable(session, call);
    const series::Catalog& catalog = session.settings().catalog();
    if (catalog.pattern().is_one_file() && session.has_open_iteration()) {
        throw UsageError(concat(call, ": an iteration is open in the same file"), 0);
    }
    session.comm().together([&] {
        if (session.comm().is_root()) {
            remove(catalog, session.settings().options().durable.value_or(true));
        }
    });
}

void close_and_warn(Session* session, bool has_failed) noexcept {
    if (session != nullptr && session->is_open()) {
        const h5::Quiet quiet;
        try {
            session->close(has_failed);
        } catch (const std::exception& error) {
            warn(error.what());
        }
    }
}

}  // namespace

ParallelDataCollector::ParallelDataCollector(MPI_Comm comm, const std::filesystem::path& name,
                                             Access access, const Options& options)
    : session_(Session::open(comm, name, access, options)) {}

ParallelDataCollector& ParallelDataCollector::operator=(ParallelDataCollector&& other) noexcept {
    if (this != &other) {
        const ParallelDataCollector old(std::move(*this));
        session_ = std::move(other.session_);
    }
    return *this;
}

ParallelDataCollector::~ParallelDataCollector() {
    close_and_warn(session_.get(), session_ && session_->is_unwinding());
}

Session& ParallelDataCollector::session() const {
    if (!session_) {
        throw UsageError("the collector has been moved from");
    }
    session_->check_open();
    return *session_;
}

Writer ParallelDataCollector::begin(std::uint64_t id) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::begin, id));
    check_writable(self, "begin");
    return Writer(self.begin(id));
}

History ParallelDataCollector::history(std::string_view name) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::history));
    check_writable(self, "history");
    return History(self.histories().open(self.comm(), self.settings().catalog().pattern(), name,
                                         {self.settings().options().durable.value_or(true),
                                          self.settings().options().seal.value_or(true)}));
}

Reader ParallelDataCollector::read(std::uint64_t id) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::read, id));
    return collector::open_reader(self, id);
}

std::optional<std::uint64_t> ParallelDataCollector::restore(
    const std::function<void(const Reader&)>& load) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::restore));
    return collector::restore(self, load);
}

void ParallelDataCollector::read_bytes(const Reader& reader, std::string_view name,
                                       const MutableBuffer& buffer, const Block& block) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::read_into));
    routing::read_together(self.comm(), reader, name, buffer, block);
}

std::vector<std::uint64_t> ParallelDataCollector::iterations() {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::iterations));
    return ids_from_root(self, [](const series::Catalog& catalog) { return catalog.iterations(); });
}

std::optional<std::uint64_t> ParallelDataCollector::latest() { return last_of(iterations()); }

std::optional<std::uint64_t> ParallelDataCollector::wait_for_next(
    std::optional<std::uint64_t> after, std::chrono::duration<double> timeout) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::wait_for_next, after.value_or(~std::uint64_t{0})));
    return last_of(ids_from_root(self, [&](const series::Catalog& catalog) {
        const auto next = catalog.wait_for_next(after, timeout);
        return std::vector<std::uint64_t>(next ? 1 : 0, next.value_or(0));
    }));
}

void ParallelDataCollector::run_together(const std::function<void()>& work) {
    (void)session();
    Outcome outcome;
    attempt(outcome, work);
    Session& self = session();
    if (outcome) {
        outcome->rank = self.comm().rank();
    }
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::together));
    self.comm().agree(outcome);
}

void ParallelDataCollector::remove(std::uint64_t id) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::remove, id));
    remove_on_root(self, "remove", [&](const series::Catalog& catalog, bool syncs) {
        series::remove_one(catalog, id, syncs);
    });
}

void ParallelDataCollector::remove_after(std::uint64_t id) {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::remove_after, id));
    remove_on_root(self, "remove_after", [&](const series::Catalog& catalog, bool syncs) {
        series::remove_after(catalog, id, syncs);
    });
}

void ParallelDataCollector::wait() {
    Session& self = session();
    const h5::Quiet quiet;
    self.synchronize(CallInfo(Call::wait));
}

void ParallelDataCollector::close() {
    if (session_ && session_->is_open()) {
        const h5::Quiet quiet;
        session_->close(false);
    }
}

void ParallelDataCollector::abandon() noexcept { close_and_warn(session_.get(), true); }

void together(MPI_Comm comm, const std::function<void()>& work) {
    comm::Communicator(comm).together(work);
}

}  // namespace cistern
