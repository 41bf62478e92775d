/// \file
/// What the commands find, as plain values, and its two printed forms.
#pragma once

#include "numbers.hpp"

#include <cistern/reader.hpp>

#include <ctime>

namespace cistern::program {

struct StoredFile {
    std::filesystem::path file;
    std::optional<std::uint64_t> iteration;
    std::uint64_t bytes = 0;
    std::time_t modified = 0;
    std::string fault = {};              ///< Why it does not open, if `ls` has found that.
    std::optional<bool> is_sealed = {};  ///< If `ls` has opened it.

    /// Nothing if it has gone, as the files of a running job do.
    [[nodiscard]] static std::optional<StoredFile> at(const std::filesystem::path& file,
                                                      std::optional<std::uint64_t> iteration = {});
};

/// The size of those of the files that are there.
[[nodiscard]] std::uint64_t bytes_of(const std::vector<std::filesystem::path>& files);
/// The same for the subfiles of a file; 0 if it does not open.
[[nodiscard]] std::uint64_t subfile_bytes(const std::filesystem::path& file);

struct SeriesListing {
    struct Entry {
        std::string name;
        std::vector<StoredFile> iterations;
    };
    std::vector<Entry> series;
    std::vector<StoredFile> files;  ///< Those that belong to no series.
    std::vector<StoredFile> leftovers;
    std::vector<StoredFile> set_aside;
};

struct Attribute {
    std::string name;
    AttributeInfo info;
    std::optional<Value> value;  ///< Nothing for a type that a `Reader` cannot deliver.
};

[[nodiscard]] std::vector<Attribute> read_attributes(const Reader& reader, const std::string& path);

/// Nothing if there is no such attribute, or a `Reader` cannot deliver its type.
[[nodiscard]] std::optional<Value> find_attribute(const Reader& reader, const std::string& path,
                                                  const std::string& name);

/// What was done to a dataset's values, each by the name that `ls --json` gives it.
using Changes = std::vector<std::pair<std::string, Value>>;

[[nodiscard]] Changes changes_of(const Reader& reader, const std::string& path,
                                 const DatasetInfo& info);

struct FileListing {
    struct Entry {
        LinkInfo link;
        std::optional<DatasetInfo> dataset;
        std::vector<Attribute> attributes;
        Changes changes = {};
    };
    std::filesystem::path file;
    std::optional<std::uint64_t> iteration;
    std::vector<Entry> entries;
    bool is_sealed = false;
};

/// As in `gzip:6`, or `none`. The shuffle and the checksum do not count as codecs.
[[nodiscard]] std::string codec_of(const DatasetInfo& info);
[[nodiscard]] bool has_checksum(const DatasetInfo& info);
/// The size in memory over that in the file; nothing without stored bytes or a fixed size.
[[nodiscard]] std::optional<double> ratio_of(const DatasetInfo& info);

struct Statistics {
    std::optional<std::uint64_t> iteration;
    std::string name;
    std::uint64_t count = 0;
    std::uint64_t nans = 0;
    /// Elements that `_FillValue` or `missing_value` marks; nothing without such an attribute.
    std::optional<std::uint64_t> missing = {};
    /// These leave out both, and are missing if nothing else is there.
    std::optional<Number> min = {};
    std::optional<Number> max = {};
    std::optional<Number> mean = {};
};

struct CheckReport {
    struct Finding {
        std::filesystem::path file;
        std::string object;  ///< Empty for the file as a whole.
        std::string message;
    };
    std::uint64_t files = 0;
    std::uint64_t datasets = 0;  ///< Those that were read to the end.
    std::uint64_t with_checksum = 0;
    std::uint64_t stored_bytes = 0;
    std::vector<std::filesystem::path> unsealed;  ///< Damage to their values may go unnoticed.
    std::vector<Finding> damaged;
    std::vector<Finding> unreadable;  ///< For want of a filter, a permission or a release.
    std::vector<Finding> skipped;     ///< Soft links to nothing, and references.
};

struct RepackedFile {
    std::filesystem::path file;
    std::filesystem::path output;
    std::uint64_t bytes_before = 0;
    std::uint64_t bytes_after = 0;
};

struct PruneReport {
    bool dry_run = false;
    std::vector<StoredFile> iterations;
    std::vector<StoredFile> leftovers;
};

void print_text(const SeriesListing& listing);
void print_text(const FileListing& listing);
void print_text(const std::vector<Statistics>& rows);
void print_text(const CheckReport& report);
void print_text(const std::vector<RepackedFile>& files);
void print_text(const PruneReport& report);

void print_json(const SeriesListing& listing);
void print_json(const FileListing& listing);
void print_json(const std::optional<StoredFile>& latest);
void print_json(const std::vector<Statistics>& rows);
void print_json(const CheckReport& report);
void print_json(const std::vector<RepackedFile>& files);
void print_json(const PruneReport& report);

template <class Report>
void print(const Report& report, bool as_json) {
    as_json ? print_json(report) : print_text(report);
}

/// A value on one line, in JSON's notation.
[[nodiscard]] std::string json_text(const Value& value);

}  // namespace cistern::program
