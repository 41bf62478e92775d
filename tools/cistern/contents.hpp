/// \file
/// All that lies below a group, and telling the user what a command leaves out of it.
#pragma once

#include "commands.hpp"

#include <cistern/detail/description.hpp>
#include <cistern/error.hpp>

#include <functional>
#include <set>

namespace cistern::program {

/// Warnings that are given once, however many iterations they hold for.
class Remarks {
public:
    void add(std::string text) { texts_.insert(std::move(text)); }
    /// For what a command cannot use.
    void leave_out(const std::string& name, const std::string& reason);
    /// For what it could have used, had it been readable.
    void lose(const std::string& name, const std::string& cause);
    /// Runs `work`. If that throws an `Error`, `name` is lost, and the result is false.
    bool attempt(const std::string& name, const std::function<void()>& work);

    /// Prints the warnings. The status is negative if something was lost.
    Status print() const;  // NOLINT(modernize-use-nodiscard)

private:
    std::set<std::string> texts_;
    bool has_losses_ = false;
};

/// Why a link adds no dataset, group or type to a listing; empty if it does.
[[nodiscard]] std::string problem_of(const LinkInfo& link);

/// Whether data is missing because of this link. A soft link may lead nowhere on purpose.
[[nodiscard]] bool is_loss(const LinkInfo& link);

/// The description of `start`. Links that lead to nothing new get a remark.
[[nodiscard]] description::Iteration describe_with_remarks(const Reader& reader,
                                                           const std::string& start,
                                                           Remarks& remarks);

/// An openPMD constant: an empty group whose attribute `value` stands for all its elements.
struct Constant {
    std::string name;
    Value value;  ///< One element.
    /// From its attribute `shape`, or else from the rest of its record or species.
    std::optional<Shape> shape;
};

/// Each list is sorted by path.
struct Contents {
    description::Iteration described;
    std::vector<std::string> datasets = {};
    std::vector<std::string> groups =
        {};  ///< With the one that was asked for, and with the constants.
    std::vector<Constant> constants = {};
};

/// The object `start`, and all below it. Links that lead to nothing new get a remark.
[[nodiscard]] Contents contents_of(const Reader& reader, const std::string& start,
                                   Remarks& remarks);

}  // namespace cistern::program
