/// \file
/// The variables of an iteration that are not yet part of a grid.
#pragma once

#include "conventions/scene/scene.hpp"

#include <set>

namespace cistern::description {

/// A variable leaves the pool only by being taken into a quantity, or with a note.
class Pool {
public:
    /// Leaves out what no grid can show.
    Pool(const Iteration& iteration, const Obstacle& obstacle, std::vector<Note>& notes);

    /// Null if it is not, or no longer, in the pool.
    [[nodiscard]] const Variable* find(const std::string& path) const;

    /// A variable with the components that one of its axes may have, named by its path.
    [[nodiscard]] Quantity take(const Variable& variable, const std::vector<std::size_t>& along,
                                std::optional<std::size_t> components);

    /// The same for one that has a row for each particle, node or cell.
    [[nodiscard]] Quantity take_rows(const Variable& variable);

    /// The vector that `variable` makes with the others of `x`, `y` and `z` in its group, if there
    /// are any, and `fits` holds for all of them that are stored.
    [[nodiscard]] std::optional<Quantity> take_vector(
        const Variable& variable, const std::vector<std::size_t>& along,
        const std::function<bool(const Variable&)>& fits);

    /// \throws MismatchError if the viewer cannot refer to these coordinates.
    void expect_usable(const std::string& coordinates) const;

    void remark(const std::string& path, std::string text);
    void leave_out(const std::string& path, std::string reason);
    /// Runs `work`. If it throws, `path` is left out: after a `MismatchError` as something that
    /// cannot be shown, and otherwise as lost. Returns whether it did not throw.
    bool attempt(const std::string& path, const std::function<void()>& work);
    void drop(const std::string& path) { left_.erase(path); }

private:
    const Iteration& iteration_;
    const Obstacle& obstacle_;
    std::vector<Note>& notes_;
    std::set<std::string> left_;
};

/// \name Each takes the variables of its grid out of the pool
/// \{
[[nodiscard]] std::optional<Grid> take_species(const Iteration& iteration, const Species& species,
                                               Pool& pool);
[[nodiscard]] std::optional<Grid> take_mesh(const Reader& reader, const Iteration& iteration,
                                            const mesh::Entry& mesh, Pool& pool);
/// \}

}  // namespace cistern::description
