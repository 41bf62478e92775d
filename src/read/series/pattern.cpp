#include "read/series/pattern.hpp"

#include "base/decimal.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <cctype>

namespace cistern::series {
namespace {

constexpr std::string_view separators = "_-.";

constexpr std::size_t max_width = 64;

/// A `%T` or `%06T` within a name.
struct Mark {
    std::size_t start;
    std::size_t end;
    std::string_view digits;
};

std::optional<Mark> find_mark(std::string_view text) {
    for (auto start = text.find('%'); start != std::string_view::npos;
         start = text.find('%', start + 1)) {
        const std::size_t letter = text.find_first_not_of("0123456789", start + 1);
        if (letter != std::string_view::npos && text[letter] == 'T') {
            return Mark{start, letter + 1, text.substr(start + 1, letter - start - 1)};
        }
    }
    return std::nullopt;
}

[[noreturn]] void refuse(const std::filesystem::path& name, std::string_view reason) {
    throw UsageError(concat("the series name ", quote(name.native()), ' ', reason));
}

}  // namespace

Pattern::Pattern(const std::filesystem::path& name) : directory_(sys::parent_of(name)) {
    const std::string file_name = name.filename();
    if (name.empty()) {
        refuse(name, "is empty");
    }
    if (file_name.empty() || file_name == "." || file_name == "..") {
        refuse(name, "is that of a directory; add the files' base name, as in \"out/sim\"");
    }
    if (name.native().find('\0') != std::string::npos) {
        refuse(name, "has a zero byte");
    }
    if (find_mark(directory_.native())) {
        refuse(name, "has %T in its directory; only the file's name may");
    }

    const std::optional<Mark> mark = find_mark(file_name);
    if (!mark) {
        one_file_ = file_name.ends_with(".h5");
        prefix_ = one_file_ ? file_name : file_name + '_';
        suffix_ = one_file_ ? "" : ".h5";
        return;
    }
    prefix_ = file_name.substr(0, mark->start);
    suffix_ = file_name.substr(mark->end);
    width_ = mark->digits.empty() ? 0 : parse_decimal(mark->digits).value_or(max_width + 1);
    if (find_mark(suffix_)) {
        refuse(name, "has more than one %T");
    }
    if (width_ > max_width) {
        refuse(name, concat("asks for more than ", max_width, " digits"));
    }
    if (suffix_.find('.') == std::string::npos) {
        suffix_ += ".h5";
    }
}

Pattern Pattern::with_prefix(const std::filesystem::path& prefix) {
    Pattern pattern;
    pattern.directory_ = sys::parent_of(prefix);
    pattern.prefix_ = prefix.filename();
    pattern.suffix_ = ".h5";
    return pattern;
}

std::optional<NumberedName> split_number(const std::filesystem::path& file) {
    const std::string stem = file.stem();
    const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
    const auto number = parse_decimal(std::string_view(stem).substr(digits));
    if (!number) {
        return std::nullopt;
    }
    return NumberedName{sys::parent_of(file) / stem.substr(0, digits), *number};
}

std::string Pattern::text() const {
    if (one_file_) {
        return prefix_;
    }
    return prefix_ + (width_ == 0 ? "%" : "%0" + std::to_string(width_)) + 'T' + suffix_;
}

std::filesystem::path Pattern::unpadded() const {
    return file(0, 0).replace_filename(one_file_ ? prefix_ : prefix_ + "%T" + suffix_);
}

std::filesystem::path Pattern::file(std::uint64_t id, std::size_t width) const {
    std::string name = prefix_;
    if (!one_file_) {
        const std::string digits = std::to_string(id);
        name.append(width - std::min(width, digits.size()), '0').append(digits).append(suffix_);
    }
    return directory_ == "." ? std::filesystem::path(name) : directory_ / name;
}

std::string Pattern::history_prefix() const {
    std::string stem = prefix_.substr(0, prefix_.find_last_not_of(separators) + 1) + suffix_;
    stem.erase(stem.rfind('.'));
    return stem.empty() ? stem : stem + '.';
}

std::filesystem::path Pattern::history(std::string_view name) const {
    const auto is_plain = [](unsigned char letter) {
        return letter > 127 || std::isalnum(letter) != 0 ||
               separators.find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (name.empty() || name.front() == '.' || !std::ranges::all_of(name, is_plain)) {
        throw UsageError(
            concat("expected a history's name of letters, digits, _, - and inner dots, ",
                   "received ", quote(name)));
    }
    const std::string file_name = concat(history_prefix(), name, ".h5");
    if (includes(file_name)) {
        throw UsageError(concat("the history ", quote(name), " would be ", quote(file_name),
                                ", which is the name of an iteration"));
    }
    return file(0, 0).replace_filename(file_name);
}

std::optional<Pattern::Match> Pattern::match(std::string_view file_name) const {
    if (one_file_ || file_name.size() <= prefix_.size() + suffix_.size() ||
        !file_name.starts_with(prefix_) || !file_name.ends_with(suffix_)) {
        return std::nullopt;
    }
    const std::string_view digits =
        file_name.substr(prefix_.size(), file_name.size() - prefix_.size() - suffix_.size());
    const std::optional<std::uint64_t> id = parse_decimal(digits);
    const bool padded = digits.size() > 1 && digits[0] == '0';
    if (!id || digits.size() < width_ || (width_ > 0 && padded && digits.size() > width_)) {
        return std::nullopt;
    }
    return Match{*id, padded ? digits.size() : 0};
}

}  // namespace cistern::series
