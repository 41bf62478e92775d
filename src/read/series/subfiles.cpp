#include "read/series/subfiles.hpp"

#include "base/decimal.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "read/header.hpp"
#include "read/history.hpp"
#include "read/mappings.hpp"
#include "read/series/temporary.hpp"
#include "read/source.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view extension = ".sub";

/// What the subfiles of one attempt to write an iteration have in common.
struct Stem {
    std::string target;
    std::string token;

    friend auto operator<=>(const Stem&, const Stem&) = default;
};

/// Nothing unless it is the name of a subfile, without a directory.
std::optional<Stem> stem_of(const fs::path& name) {
    const std::string number = name.stem().extension();
    const std::string token = name.stem().stem().extension();
    if (name.has_parent_path() || name.extension() != extension || token.empty() ||
        !is_token(token.substr(1)) || !parse_decimal(number.substr(1))) {
        return std::nullopt;
    }
    return Stem{name.stem().stem().stem(), token.substr(1)};
}

using Unclaimed = std::map<Stem, Paths>;

/// Takes out the subfiles that a file lists. If it does not open, it may list any that were written
/// for its name, or for the name that it had before it was set aside.
void spare_listed(const fs::path& file, Unclaimed& unclaimed) {
    if (const std::optional<Paths> listed = subfiles_if_known(file)) {
        for (const fs::path& subfile : *listed) {
            unclaimed.erase(stem_of(subfile.filename()).value_or(Stem()));
        }
        return;
    }
    const bool is_set_aside = file.extension().native().starts_with(".damaged");
    const std::string target = is_set_aside ? file.stem() : file.filename();
    std::erase_if(unclaimed, [&](const auto& entry) { return entry.first.target == target; });
}

}  // namespace

fs::path subfile_name(fs::path stem, std::size_t number) {
    return stem += concat('.', number, extension);
}

bool is_subfile_name(const fs::path& name) { return stem_of(name).has_value(); }

Paths subfiles_of(const fs::path& file) {
    return subfiles_of(file, Reader(reader::open_whole_file(file, 1)));
}

Paths subfiles_of(const fs::path& file, const Reader& reader) {
    const reader::Source& source = reader::Source::of(reader);
    const std::vector<std::string> names = source.run(
        [] { return "list the subfiles"; }, [&] { return reader::subfile_names(source.file()); });
    const fs::path directory = names.empty() ? "" : sys::file_behind(file).parent_path();
    Paths paths;
    for (const std::string& name : names) {
        if (!is_subfile_name(name)) {
            throw FormatError(concat(quote(file.native()), " lists ", quote(name),
                                     ", which is not the name of a subfile"));
        }
        paths.push_back(directory / name);
    }
    return paths;
}

std::optional<Paths> subfiles_if_known(const fs::path& file) {
    try {
        return sys::type_at(file) == fs::file_type::regular ? subfiles_of(file) : Paths();
    } catch (const Error&) {
        return std::nullopt;
    }
}

Paths own_subfiles(const fs::path& file) {
    std::error_code ignored;
    if (fs::is_symlink(file, ignored)) {
        return {};
    }
    Paths paths = subfiles_if_known(file).value_or(Paths());
    std::erase_if(paths, [&](const fs::path& path) {
        return stem_of(path.filename()).value_or(Stem()).target != file.filename();
    });
    return paths;
}

void check_subfiles_exist(const fs::path& file) {
    check_subfiles_exist(file, subfiles_if_known(file).value_or(Paths()));
}

void check_subfiles_exist(const fs::path& file, const Paths& subfiles) {
    for (const fs::path& subfile : subfiles) {
        if (!sys::is_present(subfile)) {
            throw FormatError(concat("the subfile ", quote(subfile.native()), " of ",
                                     quote(file.native()), " is missing"));
        }
    }
}

DatasetInfo info_with_subfiles(const Reader& reader, std::string_view name) {
    DatasetInfo info = reader.info(name);
    const auto add_part = [&](const reader::Dataset& part) {
        info.filters = part.filters();
        info.stored_bytes += part.stored_bytes();
    };
    const reader::Source& source = reader::Source::of(reader);
    const auto add_parts = [&] {
        const std::shared_ptr<const reader::Dataset> dataset = source.tree().dataset(name);
        if (dataset->layout<format::decode::Virtual>() == nullptr) {
            return;
        }
        for (const reader::Mapping& mapping : dataset->mappings().all()) {
            if (is_subfile_name(mapping.file)) {
                with_source(dataset->file(), mapping, add_part);
            }
        }
    };
    source.run([&] { return "inspect " + quote(name); }, add_parts);
    return info;
}

Paths orphaned_subfiles(const Pattern& pattern) {
    const fs::path example = pattern.file(0, 0);
    const auto beside = [&](const std::string& name) { return example.parent_path() / name; };
    Unclaimed unclaimed;
    std::vector<std::string> others;
    for (const std::string& name : sys::file_names(pattern.directory())) {
        const std::optional<Stem> stem = stem_of(name);
        if (stem && pattern.includes(stem->target)) {
            unclaimed[*stem].push_back(beside(name));
        } else if (!stem && !is_temporary(name) && !name.ends_with(suffix::lock)) {
            others.push_back(name);
        }
    }
    // The temporary file comes first: if it has gone since the listing, it may now be the target.
    std::erase_if(unclaimed, [&](const auto& entry) {
        return is_in_progress(beside(entry.first.target), entry.first.token);
    });
    std::set<std::string> targets;
    for (const auto& entry : unclaimed) {
        targets.insert(entry.first.target);
    }
    for (const std::string& target : targets) {
        spare_listed(beside(target), unclaimed);
    }
    // An iteration's file may have been set aside, or renamed by its user.
    for (const std::string& name : others) {
        if (!unclaimed.empty() && !targets.contains(name)) {
            spare_listed(beside(name), unclaimed);
        }
    }
    Paths orphans;
    for (const auto& entry : unclaimed) {
        std::ranges::copy(entry.second, std::back_inserter(orphans));
    }
    std::ranges::sort(orphans);
    return orphans;
}

}  // namespace cistern::series
