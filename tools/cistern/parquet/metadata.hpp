/// \file
/// Attributes as JSON in a Parquet file's metadata. They are what makes limb columns big integers.
#pragma once

#include "reports.hpp"

#include <map>

namespace cistern::program {

/// By path from the table's group, which is `""`.
struct Metadata {
    std::map<std::string, std::vector<Attribute>> groups;
    std::map<std::string, std::vector<Attribute>> datasets;
};

/// The name of a type that a column may have; nothing for any other type.
[[nodiscard]] std::optional<std::string> column_type_name(const Type& type);
/// The inverse. A string takes `bytes`. \throws FormatError
[[nodiscard]] Type column_type(const std::string& name, std::size_t bytes);

/// Leaves out, with a warning, attributes whose type no column may have.
[[nodiscard]] std::string to_json(const Metadata& metadata);
/// An empty text holds no attributes. \throws FormatError
[[nodiscard]] Metadata parse_metadata(const std::string& text);

/// Whether a group matters to the `chosen` columns; without any, all do.
[[nodiscard]] bool concerns(const std::string& group, const std::vector<std::string>& chosen);

/// \throws UsageError if `columns` lack a limb of a big integer that the metadata describes.
void require_all_limbs(const Metadata& metadata, const std::vector<std::string>& columns);

}  // namespace cistern::program
