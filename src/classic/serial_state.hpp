/// \file
/// The files of a serial collector: its own one, or a whole set to read.
#pragma once

#include "classic/collector_state.hpp"
#include "classic/exit_hook.hpp"

namespace cistern::classic {

class SerialState final : public CollectorState {
public:
    explicit SerialState(std::uint32_t max_files) : CollectorState(max_files) {}
    ~SerialState() override { close_and_report(); }

    void open(const char* filename, const splash::DataCollector::FileCreationAttr& attr);

    [[nodiscard]] hid_t file(std::int32_t id, Missing missing, std::uint64_t piece = 0) override;
    [[nodiscard]] Dimensions pieces() const override;
    [[nodiscard]] std::uint64_t piece_at(const Dimensions* position) const override;

    [[nodiscard]] bool is_open() const noexcept { return mode_.has_value(); }
    [[nodiscard]] std::int32_t max_id() const noexcept { return max_id_.value_or(-1); }

    /// In byte order of their names.
    [[nodiscard]] std::vector<std::int32_t> iterations();

private:
    [[nodiscard]] std::string file_name(const Dimensions& position) const;
    void open_to_write(const splash::DataCollector::FileCreationAttr& attr, Mode& mode);
    hid_t start(Edit::Start start);
    void read_header(hid_t file, Mode mode);

    std::string name_;
    Dimensions position_;  ///< Of piece 0.
    std::filesystem::path edited_;
    /// For programs that leave closing to HDF5's own exit handler.
    std::optional<ExitHook> at_exit_;
};

}  // namespace cistern::classic
