#include "format/attributes.hpp"

#include <algorithm>

namespace cistern::format {
namespace {

constexpr std::size_t longest_searched = 32;
constexpr std::size_t usual_count = 4;

std::string_view name_of(const SharedAttribute& attribute) noexcept { return attribute->name; }

}  // namespace

Attribute c_string_attribute(std::string name, std::string_view text) {
    std::vector<std::byte> bytes(text.size() + 1);
    std::ranges::copy(std::as_bytes(std::span(text)), bytes.begin());
    return {std::move(name), {Type::string(text.size() + 1), {}, std::move(bytes)}, true};
}

std::size_t Attributes::position_of(std::string_view name) const {
    if (index_.empty()) {
        return static_cast<std::size_t>(std::ranges::find(list_, name, name_of) - list_.begin());
    }
    const auto entry = index_.find(name);
    return entry == index_.end() ? list_.size() : entry->second;
}

const Attribute* Attributes::find(std::string_view name) const {
    const std::size_t position = position_of(name);
    return position < list_.size() ? list_[position].get() : nullptr;
}

void Attributes::set(SharedAttribute attribute) {
    if (const std::size_t position = position_of(attribute->name); position < list_.size()) {
        list_[position] = std::move(attribute);
        return;
    }
    list_.reserve(usual_count);
    list_.push_back(std::move(attribute));
    if (!index_.empty() || list_.size() > longest_searched) {
        for (std::size_t position = index_.size(); position < list_.size(); ++position) {
            index_.emplace(list_[position]->name, position);
        }
    }
}

void Attributes::sort() {
    if (std::ranges::is_sorted(list_, {}, name_of)) {
        return;
    }
    std::ranges::sort(list_, {}, name_of);
    for (std::size_t position = 0; auto& entry : index_) {
        entry.second = position++;
    }
}

bool Attributes::remove(std::string_view name) {
    const std::size_t position = position_of(name);
    if (position == list_.size()) {
        return false;
    }
    std::swap(list_[position], list_.back());
    if (!index_.empty()) {
        index_[list_[position]->name] = position;
        index_.erase(list_.back()->name);
    }
    list_.pop_back();
    return true;
}

}  // namespace cistern::format
