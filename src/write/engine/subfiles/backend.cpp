#include "write/engine/subfiles/backend.hpp"

#include "base/limits.hpp"
#include "base/sys/directory.hpp"
#include "read/series/subfiles.hpp"
#include "write/engine/direct/addresses.hpp"
#include "write/engine/direct/backend.hpp"
#include "write/engine/sealing.hpp"
#include "write/engine/subfiles/splitter.hpp"

#include <sys/stat.h>

namespace cistern::engine::subfiles {
namespace {

/// For less, opening a dataset in another file takes a reader longer than reading it.
constexpr std::uint64_t least_part_bytes = 16 * KiB;

/// A subfile has its directory's layout, not that of the iteration's own file.
transport::WriteRules for_subfile(transport::WriteRules rules) {
    rules.objects = 0;
    return rules;
}

class WithSubfiles final : public Backend {
public:
    /// Local. `is_private` keeps others out of a subfile until the draft gives it its permissions.
    WithSubfiles(const Setup& setup, const transport::WriteRules& rules, Groups& groups,
                 std::filesystem::path stem, bool is_private)
        : setup_(setup),
          rules_(for_subfile(rules)),
          groups_(groups),
          stem_(std::move(stem)),
          is_private_(is_private),
          splitter_(groups,
                    {std::min(least_part_bytes, rules.stripe_bytes),
                     direct::least_contiguous_bytes(groups.nodes().nodes(), rules_)},
                    setup.counters) {
        Setup own = setup;
        own.amend = [this](format::Model& model) { splitter_.describe(model, setup_.id, stem_); };
        own_file_ = direct::make(own, rules);
    }

    [[nodiscard]] bool closes_collectively() const noexcept override { return false; }
    [[nodiscard]] bool calls_hdf5() const noexcept override { return false; }
    std::vector<ExistingObject> contents() override { return {}; }

    void prepare(Round round) override {
        Round parts;
        {
            const Stopwatch stopwatch(setup_.counters, Phase::plan);
            parts = splitter_.split(round);
        }
        own_file_->prepare(std::move(round));
        if (!subfile_ && !parts.updates.empty()) {
            start_subfile();
        }
        if (subfile_) {
            subfile_->prepare(std::move(parts));
        }
    }

    void write(std::optional<std::uint64_t> deferrable_bytes) override {
        // The allowance for other ranks' bytes goes to the subfile, which has nearly all of them.
        own_file_->write(deferrable_bytes ? std::optional<std::uint64_t>(0) : std::nullopt);
        in_each_group([&] { subfile_->write(deferrable_bytes); });
    }

    void finish_metadata(Attributes attributes) override {
        own_file_->finish_metadata(std::move(attributes));
        in_each_group([&] { subfile_->finish_metadata({}); });
    }

    void write_rest() override {
        if (subfile_) {
            subfile_->write_rest();
        }
        finish(file_);
        own_file_->write_rest();
    }

    void gather_seal() override {
        has_sealed_subfiles_ = true;
        own_file_->gather_seal();
        if (setup_.seals) {
            in_each_group([&] {
                subfile_->gather_seal();
                if (file_.is_open()) {
                    subfile_->end_file();
                    finish(file_);
                }
            });
        }
    }

    void end_file() override {
        own_file_->end_file();
        if (setup_.seals && !has_sealed_subfiles_) {
            for (const std::filesystem::path& path : series::subfiles_of(setup_.path)) {
                sys::File subfile = transport::open_shared(path);
                seal_by_reading(comm::Communicator(), path, &subfile);
                finish(subfile);
            }
        }
    }

private:
    /// Local. A subfile is whole both before and after it is sealed.
    void finish(const sys::File& subfile) const {
        if (subfile.is_open()) {
            const Stopwatch stopwatch(setup_.counters, Phase::publish);
            subfile.stamp({});  // For the same reason as `Draft::publish` does.
            if (setup_.durable) {
                subfile.sync();
                sys::sync_directory(sys::parent_of(stem_));
            }
            subfile.duplicate().close();  // That reports delayed write errors.
        }
    }

    /// Local. A group that has nothing to write makes no file. Its other ranks open the file only
    /// as they write, which is after all have agreed that `prepare` has succeeded.
    void start_subfile() {
        const Stopwatch stopwatch(setup_.counters, Phase::metadata);
        const std::filesystem::path path = series::subfile_name(stem_, groups_.own());
        if (groups_.comm().is_root()) {
            file_ = sys::File(path, sys::File::Mode::create_new);
            if (is_private_) {
                fchmod(file_.descriptor(), S_IRUSR | S_IWUSR);  // One without modes may refuse.
            }
        }
        subfile_ = direct::make({.comm = groups_.comm(),
                                 .nodes = groups_.nodes(),
                                 .counters = setup_.counters,
                                 .path = path,
                                 .file = file_.is_open() ? &file_ : nullptr,
                                 .id = setup_.id,
                                 .durable = setup_.durable,
                                 .seals = setup_.seals,
                                 .is_whole_before_seal = true},
                                rules_);
    }

    /// Collective. Each group that has a subfile runs `work`, and all ranks learn of any failure.
    template <class Work>
    void in_each_group(Work work) {
        Outcome outcome;
        if (subfile_) {
            attempt(outcome, work);
        }
        if (outcome && outcome->rank != Error::no_rank) {
            outcome->rank = groups_.members()[static_cast<std::size_t>(outcome->rank)];
        }
        const Stopwatch stopwatch(setup_.counters, Phase::wait);
        setup_.comm.agree(outcome);
    }

    Setup setup_;
    transport::WriteRules rules_;  ///< For the subfile.
    Groups& groups_;
    std::filesystem::path stem_;
    bool is_private_;
    bool has_sealed_subfiles_ = false;
    Splitter splitter_;
    std::unique_ptr<Backend> own_file_;
    sys::File file_;                    ///< The subfile, on the first rank of its group.
    std::unique_ptr<Backend> subfile_;  ///< From the group's first part on.
};

}  // namespace

std::unique_ptr<Backend> open(const Setup& setup, const transport::WriteRules& rules,
                              Groups& groups) {
    const std::string facts = setup.comm.from_root([&] {
        return Packer()
            .text(setup.draft->expect_subfiles(groups.count()).native())
            .flag(setup.draft->has_permissions())
            .take();
    });
    std::unique_ptr<Backend> backend;
    setup.comm.together([&] {
        Unpacker in(facts);
        const std::filesystem::path stem = in.text();
        backend = std::make_unique<WithSubfiles>(setup, rules, groups, stem, in.flag());
    });
    return backend;
}

}  // namespace cistern::engine::subfiles
