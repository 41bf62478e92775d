#include "conventions/stack/names.hpp"

#include "base/nearby.hpp"
#include "conventions/description/attributes.hpp"

namespace cistern::stack {

bool Names::is_free(const std::string& group, const std::string& name, bool is_dimension) const {
    if (claims_.contains({name, group}) ||
        groups_.contains(description::joined_path(group, name))) {
        return false;
    }
    const std::string prefix = group.empty() ? "" : group + '/';
    const auto inner = dimensions_.lower_bound({name, prefix});
    const bool has_inner =
        inner != dimensions_.end() && inner->first == name && inner->second.starts_with(prefix);
    return !is_dimension || (!has_inner && !is_outer_dimension(group, name));
}

bool Names::is_outer_dimension(std::string_view group, const std::string& name) const {
    while (!group.empty()) {
        group = parent_path(group);
        if (dimensions_.contains({name, std::string(group)})) {
            return true;
        }
    }
    return false;
}

std::string Names::claim(const std::string& group, const std::string& wish, bool is_dimension) {
    std::size_t& number =
        next_numbers_.try_emplace({wish, group}, wish.empty() ? 0 : 1).first->second;
    std::string name = wish;
    while (name.empty() || !is_free(group, name, is_dimension)) {
        name = (wish.empty() ? "dim" : wish) + '_' + std::to_string(number++);
    }
    claims_.emplace(name, group);
    if (is_dimension) {
        dimensions_.emplace(name, group);
    }
    return name;
}

std::string Names::for_array(const std::string& group, const std::string& wish) {
    return claim(group, wish, false);
}

std::string Names::for_dimension(const std::string& group, const std::string& wish) {
    return claim(group, wish, true);
}

}  // namespace cistern::stack
