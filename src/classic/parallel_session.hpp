/// \file
/// The files of a parallel collector. They are written in place through MPI-IO; in the modes that
/// only read, each rank opens them by itself.
#pragma once

#include "classic/session.hpp"
#include "comm/finalize_hook.hpp"

#include <set>

namespace cistern::classic {

class ParallelSession final : public Session {
public:
    /// Collective.
    ParallelSession(MPI_Comm parent, MPI_Info info, const Dimensions& topology,
                    std::uint32_t max_files);
    ~ParallelSession() override;

    /// Collective.
    void open(const char* filename, Mode mode);
    void finalize();

    [[nodiscard]] hid_t file(std::int32_t id, Missing missing, std::uint64_t piece = 0) override;
    [[nodiscard]] h5::HandleManager::Key file_key(std::int32_t id) const override;

    /// Local. The file of an iteration, without changing which one is closed next.
    /// \throws UsageError unless it is open.
    [[nodiscard]] hid_t open_file(std::int32_t id) const;

    /// Local. Those under the name that was last opened, ascending.
    [[nodiscard]] std::vector<std::int32_t> iterations() const;

private:
    [[nodiscard]] std::string file_name(std::int32_t id) const;
    [[nodiscard]] bool must_create(std::int32_t id, Missing missing) const;
    [[nodiscard]] h5::File open_to_write(std::int32_t id, Missing missing);
    void shut_down() noexcept;

    h5::Properties access_;
    std::optional<std::string> name_;
    std::set<h5::HandleManager::Key> created_;  ///< Since the collector was opened.
    comm::FinalizeHook at_mpi_finalize_;  ///< For programs that keep a collector for too long.
};

/// For the calls of the interfaces that only a serial collector has.
[[noreturn]] inline void refuse(const std::string& call) {
    throw splash::DCException("a parallel collector has no " + call);
}

}  // namespace cistern::classic
