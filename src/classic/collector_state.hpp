/// \file
/// The state behind a classic collector, and the steps that each of its calls is made of.
///
/// A call is `begin`, then any number of `file` and `together`. Each step ends with the ranks
/// agreeing on its outcome, so none waits in HDF5 for one that has thrown. A serial collector takes
/// the same steps on a communicator of one process.
#pragma once

#include "classic/arguments.hpp"
#include "classic/attribute_copy.hpp"
#include "classic/edit.hpp"
#include "classic/guard.hpp"
#include "hdf5/handle_manager.hpp"
#include "hdf5/storage.hpp"
#include "write/comm/communicator.hpp"

#include <splash/DataCollector.hpp>

#include <map>
#include <tuple>

namespace cistern::classic {

using Mode = splash::DataCollector::FileAccType;

/// What a call asks of the collector's mode.
enum class Need : std::uint8_t { closed, open, write, read, attribute, domain_bounds, domain };

/// Whether a call may bring its iteration's file into being.
enum class Missing : std::uint8_t { fail, create };

/// What a call does to the object at a path.
enum class Change : std::uint8_t {
    unlink,  ///< It replaces or removes what has that name, if anything has.
    grow,    ///< It appends rows.
    amend,   ///< It sets an attribute, or fills in what was reserved.
};

/// The levels of `SPLASH_VERBOSE`.
enum class Verbosity : std::uint8_t { failures, files, datasets, sizes, domains };

struct Call {
    Need need;
    /// The call, with all that the ranks must have in common. It also opens every message.
    std::string text;
    Verbosity verbosity = Verbosity::datasets;
};

class CollectorState {
public:
    /// A file, an object in it, and the name of an attribute.
    using AttributeKey = std::tuple<h5::HandleManager::Key, std::string, std::string>;
    using OwnAttributes = std::map<AttributeKey, std::shared_ptr<const AttributeCopy>>;

    CollectorState(const CollectorState&) = delete;
    CollectorState& operator=(const CollectorState&) = delete;
    virtual ~CollectorState() = default;

    /// Collective. Checks the mode, runs `check` on this rank's arguments, and returns its result.
    /// \throws DCException on all ranks if one fails, or if they make different calls.
    template <class Check>
    auto begin(Call call, Check&& check) {
        call_ = std::move(call);
        return with_result(&CollectorState::run_first, check);
    }

    /// Collective. Returns the result of `work`. \throws DCException on all ranks if one fails.
    template <class Work>
    auto together(Work&& work) {
        return with_result(&CollectorState::run_together, work);
    }

    /// A whole call that involves no other rank.
    template <class Work>
    auto alone(Call call, Work&& work) {
        call_ = std::move(call);
        return with_result(&CollectorState::run_alone, work);
    }

    /// Collective. The open file of an iteration, or one `piece` of a merged set. Valid until the
    /// next call of this.
    [[nodiscard]] virtual hid_t file(std::int32_t id, Missing missing, std::uint64_t piece = 0) = 0;

    /// \name For the file that the call under way changes
    /// \{
    /// Collective. As `file`. \throws DCException also as `expect_changeable` does.
    [[nodiscard]] hid_t file_to_change(std::int32_t id, Missing missing, const std::string& path,
                                       Change change);

    /// Collective. Makes sure that it can grow by `bytes` and some metadata.
    void reserve_space(std::uint64_t bytes = 0);

    /// Collective. Runs `create`, which makes a dataset, and agrees on the outcome.
    void create_together(const std::function<void()>& create);
    /// \}

    /// Collective. Does nothing if the collector is closed.
    void close();

    /// The files that hold parts of one domain, numbered with x fastest.
    [[nodiscard]] virtual Dimensions pieces() const { return {}; }

    /// The piece that an `mpiPosition` argument stands for.
    [[nodiscard]] virtual std::uint64_t piece_at(const Dimensions* /*position*/) const { return 0; }

    /// The same for two iterations if one file holds both.
    [[nodiscard]] virtual h5::HandleManager::Key file_key(std::int32_t /*id*/) const { return 0; }

    /// Keep the header's `max_id` true, in a file that holds several iterations.
    void note_iteration(hid_t file, std::int32_t id);
    void note_removal(hid_t file);

    /// Keeps a new dataset open for the attributes that usually follow, until the next one is kept,
    /// something is unlinked, or its file closes.
    void keep_open(std::int32_t id, std::string path, h5::Dataset dataset);
    void close_kept_dataset();

    /// The shortest way to an object: a location, and a path from there.
    [[nodiscard]] std::pair<hid_t, std::string> locate(hid_t file, const std::string& path) const;

    /// A creation property list, which serves until the next call asks for another one.
    [[nodiscard]] hid_t creation_properties(Storage storage, h5::Fill fill);

    void log(Verbosity verbosity, const std::string& text) const;
    [[nodiscard]] bool logs(Verbosity verbosity) const noexcept;

    [[nodiscard]] const comm::Communicator& comm() const noexcept { return comm_; }
    [[nodiscard]] bool is_parallel() const noexcept { return is_parallel_; }
    [[nodiscard]] bool compresses() const noexcept { return compresses_; }
    [[nodiscard]] const Dimensions& mpi_size() const noexcept { return mpi_size_; }

    /// The values that this rank gave to attributes where rank 0's, which are stored, differ.
    [[nodiscard]] OwnAttributes& own_attributes() noexcept { return own_attributes_; }

protected:
    using Key = h5::HandleManager::Key;

    explicit CollectorState(std::uint32_t max_files);
    CollectorState(std::uint32_t max_files, MPI_Comm parent);

    /// For destructors: closes once the other ranks do, and only reports a failure.
    void close_and_report() noexcept;

    /// \name Files that are open for writing
    /// All but `is_editing` and `use_alone` are collective, and throw the core's errors.
    /// \{
    hid_t start_edit(Key key, const Edit::Request& request);
    /// For the call under way.
    [[nodiscard]] hid_t use_edit(Key key);
    /// The same for a call of one rank that changes `path`, and not the order of closing.
    [[nodiscard]] hid_t use_alone(std::int32_t id, const std::string& path);
    /// Closes the file. After a failure it is as it was before `start_edit`.
    void commit(Key key);
    void discard(Key key) noexcept;
    [[nodiscard]] bool is_editing(Key key) const { return edits_.contains(key); }
    [[nodiscard]] std::vector<Key> edited_keys() const;
    /// \}

    /// Collective. A file to read, which is opened anew if a commit has changed it in place.
    [[nodiscard]] hid_t file_to_read(Key key, const std::function<std::string()>& name);

    /// Whether the call under way changes a file.
    [[nodiscard]] bool is_changing() const noexcept { return call_.need == Need::write; }

    /// Collective. As `together`, for work that itself makes the ranks agree on its outcome.
    void collectively(const std::function<void()>& work) const;

    /// Whether collective steps can still be taken.
    [[nodiscard]] bool is_connected() const noexcept;

    [[nodiscard]] bool is_reading() const noexcept;

    comm::Communicator comm_;
    h5::HandleManager files_;
    std::optional<Mode> mode_;            ///< Empty while the collector is closed.
    std::optional<std::int32_t> max_id_;  ///< Empty unless one file holds all iterations.
    Dimensions mpi_size_;
    bool compresses_ = false;

private:
    using Step = std::function<void()>;

    struct OpenDataset {
        std::string path;
        h5::Dataset dataset;
    };
    struct Creation {
        Storage storage;
        h5::Fill fill = h5::Fill::never;
        h5::Properties properties;
    };

    template <class Work>
    auto with_result(void (CollectorState::*run)(const Step&), Work& work) {
        if constexpr (std::is_void_v<decltype(work())>) {
            (this->*run)(std::ref(work));
        } else {
            std::optional<decltype(work())> result;
            (this->*run)([&] { result.emplace(work()); });
            return std::move(*result);
        }
    }

    /// Local. Refuses a change that would follow a link, or harm a later iteration. The latter
    /// takes reading other files, and is looked for only `with_reuse`.
    void expect_changeable(std::int32_t id, const std::string& path, Change change,
                           bool with_reuse);
    /// Collective. Closes every file, then throws the first failure.
    void close_files();

    void run_first(const Step& check);
    void run_together(const Step& work);
    void run_alone(const Step& work);
    [[nodiscard]] Outcome outcome_of(const Step& work) const;
    void check_writes();
    void check_mode() const;

    bool is_parallel_;
    long verbosity_;
    Call call_{Need::closed, {}};
    OwnAttributes own_attributes_;
    std::map<Key, std::unique_ptr<Edit>> edits_;
    Edit* current_ = nullptr;          ///< The one that the call under way uses.
    std::weak_ptr<OpenDataset> kept_;  ///< The handle manager owns it.
    Creation creation_;
};

/// Checks the arguments of `open`.
void check_open_arguments(const char* filename, Mode mode);

/// As in `FAT_READ`.
[[nodiscard]] std::string show(Mode mode);

/// Whether `open` takes the name as it is, and not as a base.
[[nodiscard]] inline bool is_full_name(std::string_view name) { return name.ends_with(".h5"); }

/// Opens a file without locks or MPI. \throws FormatError also for a newer format.
[[nodiscard]] h5::File open_to_read(const std::string& name);

}  // namespace cistern::classic
