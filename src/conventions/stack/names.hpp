/// \file
/// Names for arrays and dimensions that clash with nothing.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace cistern::stack {

/// A name that is taken gets a number, as in `x_1`. An array's name holds in its group. That of a
/// dimension also holds in all groups below, where no other dimension may have it.
class Names {
public:
    void add_group(const std::string& path) { groups_.insert(path); }

    [[nodiscard]] std::string for_array(const std::string& group, const std::string& wish);
    /// Without a `wish`, it is `dim_0`, `dim_1` and so on.
    [[nodiscard]] std::string for_dimension(const std::string& group, const std::string& wish);

    /// Whether a group above this one has a dimension of this name.
    [[nodiscard]] bool is_outer_dimension(std::string_view group, const std::string& name) const;

private:
    using Claim = std::pair<std::string, std::string>;  ///< A name, and the group that has it.

    [[nodiscard]] bool is_free(const std::string& group, const std::string& name,
                               bool is_dimension) const;
    std::string claim(const std::string& group, const std::string& wish, bool is_dimension);

    std::set<std::string> groups_;
    std::set<Claim> claims_;
    std::set<Claim> dimensions_;
    std::map<Claim, std::size_t> next_numbers_;
};

}  // namespace cistern::stack
