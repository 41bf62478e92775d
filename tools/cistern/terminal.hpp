/// \file
/// Text for people: names, numbers, tables, messages and progress.
#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace cistern::program {

/// Valid UTF-8 on one line: control characters and stray bytes become `\xNN`.
[[nodiscard]] std::string printable(std::string_view text);

[[nodiscard]] std::string in_quotes(std::string_view name);

/// As in `1.5 MiB`.
[[nodiscard]] std::string size_text(std::uint64_t bytes);

/// As in `1 file` and `2 files`.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

/// With at most `digits` significant digits.
[[nodiscard]] std::string number_text(double number, int digits = 6);

/// One line on standard error, behind `cistern: `.
void warn(std::string_view message);

/// Aligned columns.
class Table {
public:
    enum class Align : std::uint8_t { left, right };
    struct Column {
        std::string title;
        Align align = Align::left;
    };

    explicit Table(const std::vector<Column>& columns);

    void add(std::vector<std::string> cells);
    /// A line between the rows that has no bearing on the columns' widths.
    void add_note(std::string_view text);

    friend std::ostream& operator<<(std::ostream& out, const Table& table);

private:
    std::vector<Align> aligns_;
    std::vector<std::size_t> widths_;
    std::vector<std::vector<std::string>> rows_;
};

/// A percentage on standard error, if that is a terminal and the work takes a while.
class Progress {
public:
    explicit Progress(std::string label);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    /// Later fractions are those of step `index` out of `count` equal ones.
    void begin_step(std::size_t index, std::size_t count);
    void show(double fraction);
    void clear();

private:
    std::string label_;
    bool on_terminal_;
    bool shown_ = false;
    double step_ = 0;
    double steps_ = 1;
    std::chrono::steady_clock::time_point next_;
};

}  // namespace cistern::program
