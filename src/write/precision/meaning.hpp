/// \file
/// What a dataset's values mean, as far as rounding must respect that. Attributes and the names of
/// axes tell it: those of the CF conventions, of HDF5's scales, of openPMD, and of Cistern's own.
#pragma once

#include "format/decode/object.hpp"
#include "write/precision/notes.hpp"

#include <set>

namespace cistern::precision {

/// What a dataset is for. It decides which rules may change its values.
enum class Role : std::uint8_t {
    data,         ///< Any rule.
    coordinates,  ///< Only a rule that names it exactly.
    structure,    ///< None: it holds offsets, ids or the like.
};

/// Those of the `rules` that may change the values of the dataset `name`.
[[nodiscard]] std::vector<DatasetRule> rules_for(Role role, const std::string& name,
                                                 std::span<const DatasetRule> rules);

/// Whether an attribute is a *note*: one that marks missing values, or gives datasets a role.
[[nodiscard]] bool is_note(std::string_view path, std::string_view attribute);

/// The notes of an object, which lies at `path`.
[[nodiscard]] Notes read_notes(const format::decode::Object& object, std::string_view path);

/// The roles of the datasets of one tree, which need not exist yet. Paths are spelt as by
/// `normal_path`. Both ways of learning return the paths whose role may have changed.
class Roles {
public:
    std::vector<std::string> learn_note(const std::string& path, std::string_view attribute,
                                        const Value& value);
    std::vector<std::string> learn_axes(const std::string& path,
                                        std::span<const std::string> dimensions);

    [[nodiscard]] Role of(const std::string& path, std::size_t axes) const;

private:
    std::map<std::string, Role> named_;
    std::set<std::string> axes_;  ///< These are coordinates if they have one axis.
};

}  // namespace cistern::precision
