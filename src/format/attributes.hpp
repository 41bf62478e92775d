/// \file
/// The attributes of one group or dataset.
#pragma once

#include <cistern/data.hpp>

#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace cistern::format {

struct Attribute {
    std::string name;
    Value value;
    /// Marks strings as C's, which end with a zero byte that `value` includes. libSplash and
    /// netCDF store text so. Otherwise strings are padded with zeros, and may fill their size.
    bool null_terminated = false;
};

/// Many objects may have the same attribute, such as a unit.
using SharedAttribute = std::shared_ptr<const Attribute>;

/// An attribute that holds `text` as one C string.
[[nodiscard]] Attribute c_string_attribute(std::string name, std::string_view text);

/// Attributes with distinct names, in no particular order.
class Attributes {
public:
    /// Adds the attribute, or replaces the one of that name.
    void set(SharedAttribute attribute);
    void set(Attribute attribute) { set(std::make_shared<const Attribute>(std::move(attribute))); }
    /// \returns whether there was one.
    bool remove(std::string_view name);
    /// Null if there is none.
    [[nodiscard]] const Attribute* find(std::string_view name) const;
    [[nodiscard]] auto all() const noexcept {
        return std::views::transform(list_, [](auto& one) -> const Attribute& { return *one; });
    }
    [[nodiscard]] const std::vector<SharedAttribute>& shared() const noexcept { return list_; }
    /// Puts them in the order of their names, until the next change.
    void sort();

private:
    /// The size of the list if there is none.
    [[nodiscard]] std::size_t position_of(std::string_view name) const;

    std::vector<SharedAttribute> list_;
    /// Positions in the list. Empty until the list is too long to search.
    std::map<std::string, std::size_t, std::less<>> index_;
};

}  // namespace cistern::format
