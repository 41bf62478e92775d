#include "write/config/clock.hpp"

#include "base/message.hpp"
#include "write/config/clock_values.hpp"
#include "write/config/options.hpp"
#include "write/config/settings.hpp"
#include "write/config/text.hpp"

#include <cstdlib>

namespace cistern::config {
namespace {

using Seconds = ClockOptions::Seconds;

/// All but `signals`, which is unset when it is empty.
constexpr std::tuple clock_options{
    Option("every", &ClockOptions::every, Durations()),
    Option("wall_time", &ClockOptions::wall_time, Durations()),
    Option("share", &ClockOptions::share, Shares()),
    Option("stop_file", &ClockOptions::stop_file, FileNames()),
    Option("margin", &ClockOptions::margin, Durations()),
};

std::optional<Seconds> time_left_under_slurm() {
    constexpr const char* variable = "SLURM_JOB_END_TIME";
    const char* const text = std::getenv(variable);
    if (text == nullptr || trim(text).empty()) {
        return std::nullopt;
    }
    const std::uint64_t end = to_count(text).value_or(0);
    if (end == 0) {
        warn(concat(variable, " is ignored: expected the seconds since 1970, found ", quote(text)));
        return std::nullopt;
    }
    const Seconds now = std::chrono::system_clock::now().time_since_epoch();
    return std::max(Seconds(static_cast<double>(end)) - now, Seconds(0));
}

}  // namespace

ClockOptions read_clock_options(Table table, Warnings& warnings) {
    ClockOptions options;
    for_each_option(clock_options, [&](const auto& option) {
        options.*option.field = table.get(option.key, option.values);
    });
    options.signals = table.get("signals", Signals()).value_or(std::vector<int>());
    table.report_unknown(warnings);
    return options;
}

ClockOptions with_environment(const ClockOptions& given) {
    const ClockOptions ambient = read_environment().clock;
    ClockOptions options = given;
    for_each_option(clock_options, [&](const auto& option) {
        if (auto& value = options.*option.field) {
            option.values.check(option.key, *value);
        } else {
            value = ambient.*option.field;
        }
    });
    Signals::check("signals", options.signals);
    if (options.signals.empty()) {
        options.signals = ambient.signals;
    }
    if (const std::optional<Seconds> left = time_left_under_slurm()) {
        options.wall_time = std::min(*left, options.wall_time.value_or(*left));
    }
    return options;
}

}  // namespace cistern::config
