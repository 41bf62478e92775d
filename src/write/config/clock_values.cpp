#include "write/config/clock_values.hpp"

#include "base/message.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <csignal>

namespace cistern::config {
namespace {

using Seconds = ClockOptions::Seconds;

template <class T>
struct Word {
    std::string_view text;
    T meaning;
};

template <class T, std::size_t N>
std::optional<T> look_up(const std::array<Word<T>, N>& words, std::string_view text) {
    const auto word = std::ranges::find(words, text, &Word<T>::text);
    return word == words.end() ? std::nullopt : std::optional(word->meaning);
}

constexpr double minute = 60;
constexpr double hour = 60 * minute;
constexpr double day = 24 * hour;

constexpr auto units = std::to_array<Word<double>>({{"ms", 1e-3},
                                                    {"s", 1},
                                                    {"sec", 1},
                                                    {"secs", 1},
                                                    {"second", 1},
                                                    {"seconds", 1},
                                                    {"m", minute},
                                                    {"min", minute},
                                                    {"mins", minute},
                                                    {"minute", minute},
                                                    {"minutes", minute},
                                                    {"h", hour},
                                                    {"hr", hour},
                                                    {"hrs", hour},
                                                    {"hour", hour},
                                                    {"hours", hour},
                                                    {"d", day},
                                                    {"day", day},
                                                    {"days", day}});

/// Takes from the start of `text` all that is among `characters`, and the spaces after it.
std::string_view take(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text = trim(text.substr(taken.size()));
    return taken;
}

/// As in `90 s` or `1h30min`.
std::optional<double> read_with_units(std::string_view text) {
    double seconds = 0;
    do {
        const auto number = to_real(take(text, "0123456789."));
        const auto unit = look_up(units, take(text, "abcdefghijklmnopqrstuvwxyz"));
        if (!number || !unit) {
            return std::nullopt;
        }
        seconds += *number * *unit;
    } while (!text.empty());
    return seconds;
}

/// As in `12:00:00` or `2-12:00:00`. Schedulers disagree on what `12:00` means, so it is refused.
std::optional<double> read_with_colons(std::string_view text) {
    double seconds = 0;
    const auto add_up_to = [&](std::size_t end, double unit) {
        const std::optional<std::uint64_t> count = to_count(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
        seconds += static_cast<double>(count.value_or(0)) * unit;
        return count.has_value();
    };
    const std::size_t dash = text.find('-');
    const bool is_valid = std::ranges::count(text, ':') == 2 &&
                          (dash == std::string_view::npos || add_up_to(dash, day)) &&
                          add_up_to(text.find(':'), hour) && add_up_to(text.find(':'), minute) &&
                          add_up_to(text.size(), 1);
    return is_valid ? std::optional(seconds) : std::nullopt;
}

bool is_share(double share) { return share > 0 && share < 1; }

bool is_file_name(const std::string& name) {
    return !name.empty() && name.find('\0') == std::string::npos;
}

/// Others cannot be handled, or report a fault after which the program cannot go on.
bool is_request(int signal) {
    constexpr std::array others{SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    return signal > 0 && signal < NSIG && std::ranges::count(others, signal) == 0;
}

std::optional<int> read_signal(const Node& node) {
    static constexpr auto names = std::to_array<Word<int>>({{"usr1", SIGUSR1},
                                                            {"usr2", SIGUSR2},
                                                            {"term", SIGTERM},
                                                            {"int", SIGINT},
                                                            {"hup", SIGHUP},
                                                            {"quit", SIGQUIT},
                                                            {"alrm", SIGALRM},
                                                            {"xcpu", SIGXCPU},
                                                            {"urg", SIGURG},
                                                            {"cont", SIGCONT},
                                                            {"tstp", SIGTSTP}});
    if (node.count) {
        const auto number = static_cast<int>(std::min<std::uint64_t>(*node.count, NSIG));
        return is_request(number) ? std::optional(number) : std::nullopt;
    }
    const std::string name = fold(node.text);
    return look_up(names, std::string_view(name).substr(name.starts_with("sig") ? 3 : 0));
}

}  // namespace

std::string Durations::describe() {
    return R"(a number of seconds, or a time such as "30min", "1.5h" or "12:00:00")";
}

std::optional<Seconds> Durations::read(const Node& node) {
    const std::string text = fold(node.text);
    std::optional<double> seconds = to_real(text);
    if (!seconds) {
        seconds =
            text.find(':') == std::string::npos ? read_with_units(text) : read_with_colons(text);
    }
    return seconds && *seconds >= 0 ? std::optional(Seconds(*seconds)) : std::nullopt;
}

void Durations::check(std::string_view key, Seconds duration) {
    if (!(duration.count() >= 0)) {
        throw UsageError(concat(key, ": expected at least 0 seconds, received ", duration.count()));
    }
}

std::string Shares::describe() { return R"(a number above 0 and below 1, such as 0.05 or "5%")"; }

std::optional<double> Shares::read(const Node& node) {
    const std::string_view text = trim(node.text);
    const double share = text.ends_with('%')
                             ? to_real(text.substr(0, text.size() - 1)).value_or(0) / 100
                             : to_real(text).value_or(0);
    return is_share(share) ? std::optional(share) : std::nullopt;
}

void Shares::check(std::string_view key, double share) {
    if (!is_share(share)) {
        throw UsageError(concat(key, ": expected a number above 0 and below 1, received ", share));
    }
}

std::optional<std::string> FileNames::read(const Node& node) {
    return node.kind == Node::Kind::string && is_file_name(node.text) ? std::optional(node.text)
                                                                      : std::nullopt;
}

void FileNames::check(std::string_view key, const std::string& name) {
    if (!is_file_name(name)) {
        throw UsageError(concat(key, ": expected ", describe(), ", received ", quote(name)));
    }
}

std::string Signals::describe() {
    return R"(signals that a program can handle and survive, such as ["USR1", "TERM"])";
}

std::optional<std::vector<int>> Signals::read(const Node& node) {
    std::vector<int> signals;
    const bool is_array = node.kind == Node::Kind::array;
    for (const Node& each : is_array ? std::span(node.children) : std::span(&node, 1)) {
        const std::optional<int> signal = read_signal(each);
        if (!signal) {
            return std::nullopt;
        }
        signals.push_back(*signal);
    }
    return signals;
}

void Signals::check(std::string_view key, const std::vector<int>& signals) {
    if (const auto bad = std::ranges::find_if_not(signals, is_request); bad != signals.end()) {
        throw UsageError(concat(
            key, ": expected signals that a program can handle and survive, received ", *bad));
    }
}

}  // namespace cistern::config
