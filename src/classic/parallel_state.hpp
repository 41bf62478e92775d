/// \file
/// The files of a parallel collector. Each is opened by the first call that names its iteration,
/// and is committed as it closes, be it by `close` or to keep within the bound on open files.
#pragma once

#include "base/sys/striping.hpp"
#include "classic/collector_state.hpp"
#include "write/comm/finalize_hook.hpp"

#include <set>

namespace cistern::classic {

class ParallelState final : public CollectorState {
public:
    /// Collective.
    ParallelState(MPI_Comm parent, MPI_Info info, const Dimensions& topology,
                  std::uint32_t max_files);
    ~ParallelState() override;

    /// Collective.
    void open(const char* filename, Mode mode);
    void finalize();

    [[nodiscard]] hid_t file(std::int32_t id, Missing missing, std::uint64_t piece = 0) override;
    [[nodiscard]] h5::HandleManager::Key file_key(std::int32_t id) const override;

    /// Local. The file of an iteration, in which this rank is going to fill in `path`.
    /// \throws UsageError unless it is open.
    [[nodiscard]] hid_t open_file(std::int32_t id, const std::string& path);

    /// Local. Those under the name that was last opened, with those that have no name yet,
    /// ascending.
    [[nodiscard]] std::vector<std::int32_t> iterations() const;

private:
    [[nodiscard]] std::string file_name(std::int32_t id) const;
    [[nodiscard]] Edit::Start choose_start(std::int32_t id, Missing missing) const;
    void open_to_write(std::int32_t id, Missing missing);
    void make_room();
    void shut_down() noexcept;

    sys::Striping striping_;
    std::optional<std::string> name_;
    /// The files that have been closed to make room since `open`, and whether that succeeded.
    std::map<Key, bool> closed_;
    comm::FinalizeHook at_mpi_finalize_;  ///< For programs that keep a collector for too long.
};

/// For the calls of the interfaces that only a serial collector has.
[[noreturn]] inline void refuse(const std::string& call) {
    throw splash::DCException("a parallel collector has no " + call);
}

}  // namespace cistern::classic
