#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cwchar>
#include <cwctype>
#include <iostream>
#include <utility>

namespace cistern::program {
namespace {

using namespace std::chrono_literals;

constexpr auto clear_line = "\r\x1b[K";

struct Character {
    std::size_t bytes;
    int columns;  ///< Negative unless it can be printed.
};

Character first_character(std::string_view text) {
    if (text.front() >= ' ' && text.front() <= '~') {
        return {1, 1};
    }
    wchar_t wide = 0;
    std::mbstate_t state{};
    const std::size_t bytes = std::mbrtowc(&wide, text.data(), text.size(), &state);
    if (bytes == 0 || bytes > text.size()) {
        return {1, -1};
    }
    return {bytes, wcwidth(wide)};
}

/// Of `printable` text.
std::size_t columns_of(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) {
        const Character next = first_character(text);
        columns += static_cast<std::size_t>(next.columns);
        text.remove_prefix(next.bytes);
    }
    return columns;
}

}  // namespace

std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        const Character next = first_character(text);
        if (next.columns >= 0) {
            result += text.substr(0, next.bytes);
        } else {
            for (const char byte : text.substr(0, next.bytes)) {
                const auto code = static_cast<unsigned char>(byte);
                result += {'\\', 'x', digits[code / 16], digits[code % 16]};
            }
        }
        text.remove_prefix(next.bytes);
    }
    return result;
}

std::string in_quotes(std::string_view name) { return std::string(1, '"').append(name) + '"'; }

std::string size_text(std::uint64_t bytes) {
    constexpr std::array units = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    while (size >= 999.5) {
        size /= 1024;
        ++unit;
    }
    return number_text(size, 3) + units.at(unit);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return (std::to_string(count) + ' ').append(noun).append(count == 1 ? "" : "s");
}

std::string number_text(double number, int digits) {
    std::array<char, 32> text{};
    const auto written =
        std::to_chars(text.begin(), text.end(), number, std::chars_format::general, digits);
    return {text.data(), written.ptr};
}

void warn(std::string_view message) {
    std::cerr << (isatty(STDERR_FILENO) != 0 ? clear_line : "") +
                     ("cistern: " + printable(message) + '\n');
}

Table::Table(const std::vector<Column>& columns) : widths_(columns.size()) {
    std::vector<std::string> titles;
    for (const Column& column : columns) {
        aligns_.push_back(column.align);
        titles.push_back(column.title);
    }
    add(std::move(titles));
}

void Table::add(std::vector<std::string> cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = printable(cells[column]);
        widths_.at(column) = std::max(widths_[column], columns_of(cells[column]));
    }
    rows_.push_back(std::move(cells));
}

void Table::add_note(std::string_view text) { rows_.push_back({printable(text)}); }

std::ostream& operator<<(std::ostream& out, const Table& table) {
    for (const std::vector<std::string>& row : table.rows_) {
        std::string line = row.size() == 1 ? row.front() : "";
        for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
            const std::size_t padding = table.widths_[column] - columns_of(row[column]);
            const std::size_t before = table.aligns_[column] == Table::Align::right ? padding : 0;
            line.append(before, ' ').append(row[column]).append(padding - before + 2, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        out << line << '\n';
    }
    return out;
}

Progress::Progress(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + 300ms) {}

void Progress::clear() {
    if (std::exchange(shown_, false)) {
        std::cerr << clear_line;
    }
}

void Progress::begin_step(std::size_t index, std::size_t count) {
    step_ = static_cast<double>(index);
    steps_ = static_cast<double>(count);
    show(0);
}

void Progress::show(double fraction) {
    if (!on_terminal_ || std::chrono::steady_clock::now() < next_) {
        return;
    }
    next_ = std::chrono::steady_clock::now() + 100ms;
    shown_ = true;
    const auto percent = static_cast<int>(100 * (step_ + fraction) / steps_);
    std::cerr << clear_line + label_ + ' ' + std::to_string(percent) + '%';
}

}  // namespace cistern::program
