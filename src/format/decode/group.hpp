/// \file
/// The links of a group, in whichever of the three ways it stores them.
#pragma once

#include "format/decode/dense_storage.hpp"
#include "format/decode/symbol_table.hpp"

namespace cistern::format::decode {

class Group {
public:
    /// An object of another kind has no links.
    explicit Group(const Object& object);

    /// The same, but the file keeps it for the next who asks.
    [[nodiscard]] static std::shared_ptr<const Group> at(const File& file, std::uint64_t address);

    /// Takes logarithmic time.
    [[nodiscard]] std::optional<Link> find(std::string_view name) const;

    /// Sorted by the bytes of their names.
    [[nodiscard]] std::vector<Link> links() const;

    [[nodiscard]] std::size_t bytes_held() const noexcept;

private:
    const File* file_;
    std::uint64_t address_;
    std::size_t header_bytes_;
    // At most one of the three has links.
    std::optional<SymbolTable> table_;
    std::optional<DenseStorage> dense_;
    std::vector<Link> compact_;  ///< Sorted.
};

}  // namespace cistern::format::decode
