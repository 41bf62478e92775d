#include "reports.hpp"

#include "names.hpp"
#include "read/series/subfiles.hpp"

#include <cistern/error.hpp>

#include <sys/stat.h>

namespace cistern::program {
namespace {

std::optional<Value> read_value(const Reader& reader, const std::string& path,
                                const std::string& name, const AttributeInfo& info) {
    if (is_half(info.type)) {
        Value widened = to_value(reader.attribute<std::vector<float>>(path, name));
        widened.shape = info.shape;
        return widened;
    }
    if (!is_deliverable(info.type)) {
        return std::nullopt;
    }
    return reader.attribute<Value>(path, name);
}

}  // namespace

std::optional<StoredFile> StoredFile::at(const std::filesystem::path& file,
                                         std::optional<std::uint64_t> iteration) {
    struct stat status {};
    if (stat(file.c_str(), &status) == 0) {
        return StoredFile{file, iteration, static_cast<std::uint64_t>(status.st_size),
                          status.st_mtime};
    }
    if (errno != ENOENT) {
        throw std::system_error(errno, std::generic_category(), file.string());
    }
    return std::nullopt;
}

std::uint64_t bytes_of(const std::vector<std::filesystem::path>& files) {
    std::uint64_t bytes = 0;
    for (const std::filesystem::path& path : files) {
        const std::optional<StoredFile> subfile = StoredFile::at(path);
        bytes += subfile ? subfile->bytes : 0;
    }
    return bytes;
}

std::uint64_t subfile_bytes(const std::filesystem::path& file) {
    return bytes_of(series::subfiles_if_known(file).value_or(std::vector<std::filesystem::path>()));
}

std::vector<Attribute> read_attributes(const Reader& reader, const std::string& path) {
    std::vector<Attribute> attributes;
    for (const std::string& name : reader.attributes(path)) {
        const AttributeInfo info = reader.attribute_info(path, name);
        attributes.push_back({name, info, read_value(reader, path, name, info)});
    }
    return attributes;
}

std::optional<Value> find_attribute(const Reader& reader, const std::string& path,
                                    const std::string& name) {
    return has_attribute(reader, path, name)
               ? read_value(reader, path, name, reader.attribute_info(path, name))
               : std::nullopt;
}

Changes changes_of(const Reader& reader, const std::string& path, const DatasetInfo& info) {
    const std::vector<std::string> names = reader.attributes(path);
    Changes changes;
    for (const auto& [key, name] :
         {std::pair{"given_type", "cisternGivenType"},
          {"tolerance", "cisternTolerance"},
          {"significant_bits", "_QuantizeBitRoundNumberOfSignificantBits"}}) {
        if (std::ranges::binary_search(names, name)) {
            if (std::optional<Value> value = find_attribute(reader, path, name)) {
                changes.emplace_back(key, std::move(*value));
            }
        }
    }
    if (info.fill) {
        changes.emplace_back("fill", *info.fill);
    }
    return changes;
}

std::string codec_of(const DatasetInfo& info) {
    std::string codec;
    for (const FilterInfo& filter : info.filters) {
        if (filter.name == "shuffle" || filter.name == "fletcher32") {
            continue;
        }
        codec.append(codec.empty() ? "" : "+").append(filter.name);
        if ((filter.name == "gzip" || filter.name == "zstd") && !filter.parameters.empty()) {
            codec += ':' + std::to_string(static_cast<int>(filter.parameters.front()));
        }
    }
    return codec.empty() ? "none" : codec;
}

bool has_checksum(const DatasetInfo& info) {
    return std::ranges::find(info.filters, "fletcher32", &FilterInfo::name) != info.filters.end();
}

std::optional<double> ratio_of(const DatasetInfo& info) {
    const Type::Kind kind = info.type.kind();
    if (info.stored_bytes == 0 || kind == Type::Kind::variable_string ||
        kind == Type::Kind::sequence) {
        return std::nullopt;
    }
    return static_cast<double>(info.shape.elements()) * static_cast<double>(info.type.size()) /
           static_cast<double>(info.stored_bytes);
}

}  // namespace cistern::program
