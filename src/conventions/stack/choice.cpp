#include "conventions/stack/choice.hpp"

#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"
#include "conventions/description/attributes.hpp"
#include "conventions/description/patience.hpp"
#include "conventions/stack/layers.hpp"
#include "conventions/stack/types.hpp"

#include <cmath>
#include <set>

namespace cistern::stack {
namespace {

using description::Run;
using description::Time;

bool is_among(const std::vector<std::string>& names, std::string_view path) {
    return std::ranges::any_of(names, [&](const auto& name) { return is_within(path, name); });
}

/// What lies outside the group goes by its last name.
bool is_dropped(const Request& request, const std::string& path) {
    return is_among(request.dropped,
                    path_within(request, path).value_or(std::string(last_part(path))));
}

bool is_list(const Variable& variable) {
    return variable.axes.size() == 1 && variable.axes[0].coordinates == variable.path;
}

template <class Test>
bool holds_once(const Track<Variable>& track, const Test& test) {
    return std::ranges::any_of(track, [&](const auto& span) { return test(*span.value); });
}

void report_skipped(const Run& run, const Request& request, std::vector<std::string>& remarks) {
    using Target = LinkInfo::Target;
    for (const auto& [path, track] : run.skipped) {
        const std::optional<std::string> inner = path_within(request, path);
        const bool is_needed =
            !inner || is_asked_for(request, path) ||
            std::ranges::any_of(request.only, [&](auto& name) { return is_within(name, *inner); });
        for (const auto& span : is_dropped(request, path) ? Track<LinkInfo>() : track) {
            const LinkInfo& link = *span.value;
            const bool is_missing = link.target == Target::nothing;
            if (is_missing && link.kind == LinkInfo::Kind::hard) {
                continue;  // The iteration lacks the group that was asked for.
            }
            const std::string why = is_missing
                                        ? "the link to " + link.destination + " leads nowhere"
                                    : link.target == Target::known_group
                                        ? "it is another name for the group " + quote(link.same_as)
                                        : link.fault;
            if (!is_needed || link.target == Target::known_group ||
                (is_missing && link.kind == LinkInfo::Kind::soft)) {
                remarks.push_back(concat("left out ", quote(path), ": ", why));
                break;
            }
            const std::string message =
                concat("cannot read ", quote(path), " in ",
                       quote(run.origins[span.begin].file.native()), ": ", why);
            if (link.target == Target::unreadable) {
                throw IoError(message);
            }
            throw FormatError(message);
        }
    }
}

Value read_whole(const detail::Origin& origin, const Variable& variable) {
    return description::despite_commits([&] {
        return detail::reopen_latest(origin).read_value(
            variable.path, {Shape::filled(variable.shape.size(), 0), variable.shape});
    });
}

/// With the values that the run's description has read.
Track<Variable> with_values(const Track<Variable>& track, const Track<Value>& values,
                            const Files& files) {
    Track<Variable> lists;
    for (const auto& [begin, end, variable] : track) {
        const Value* last = nullptr;
        for (std::size_t place = begin; place < end; ++place) {
            const Value* const known = value_at(values, place);
            if (known != nullptr && std::exchange(last, known) == known &&
                lists.back().end == place) {
                ++lists.back().end;
                continue;
            }
            Variable list = *variable;
            if (known != nullptr) {
                list.constant = *known;
            } else {  // No variable of this iteration uses it.
                list.constant = read_whole(files.origins[place], list);
                list.axes[0].coordinates = list.path;
            }
            list.type = list.constant->type;
            lists.push_back({place, place + 1, std::make_shared<const Variable>(std::move(list))});
        }
    }
    return as_arrays(lists, files);
}

/// The iterations' times as a variable. It has the stored type, which `sel` needs for a time in
/// single precision, unless the description has had to scale the number.
Track<Variable> times_of(const Run& run) {
    Track<Variable> times;
    for (std::size_t place = 0; place < run.times.size(); ++place) {
        const std::optional<Time>& time = run.times[place];
        if (!time) {
            continue;
        }
        Variable variable = variable_of("time", to_value(time->value));
        if (time->variable.empty()) {
            const Value& stored = value_at(run.groups.at(""), place)->at("time");
            if (is_number(stored.type) &&
                converted(stored, variable.type).bytes == variable.constant->bytes) {
                variable = variable_of("time", {stored.type, {}, stored.bytes});
            }
        } else {
            variable = *value_at(run.variables.at(time->variable), place);
            const bool is_as_stored = variable.scale_factor == 1 && variable.add_offset == 0 &&
                                      variable.unit_si == 1 && std::abs(time->value) < 0x1p53;
            variable.constant = is_as_stored ? converted(to_value(time->value), variable.type)
                                             : read_whole(run.origins[place], variable);
            variable.shape = {};
            variable.axes.clear();
        }
        variable.units = time->units;
        times.push_back({place, place + 1, std::make_shared<const Variable>(std::move(variable))});
    }
    return times;
}

}  // namespace

std::optional<std::string> path_within(const Request& request, const std::string& path) {
    if (request.group.empty()) {
        return path;
    }
    if (!is_within(path, request.group)) {
        return std::nullopt;
    }
    return path.substr(std::min(request.group.size() + 1, path.size()));
}

bool is_asked_for(const Request& request, const std::string& path) {
    const std::optional<std::string> inner = path_within(request, path);
    return inner && !is_among(request.dropped, *inner) &&
           (request.only.empty() || is_among(request.only, *inner));
}

std::string bounds_of(const Run& run, const Variable& variable) {
    const std::string name = description::text_of(variable.attributes, "bounds").value_or("");
    for (const std::string& path : paths_near(variable.path, name)) {
        if (run.variables.contains(path)) {
            return path;
        }
    }
    return {};
}

Choice choose(const Run& run, const Request& request, const Files& files) {
    Choice choice;
    report_skipped(run, request, choice.remarks);
    const bool has_places = run.origins.front().iteration.has_value();
    if (has_places && !is_among(request.dropped, "time")) {
        choice.time = times_of(run);
    }

    std::vector<std::string> pending;
    for (const auto& [path, track] : run.variables) {
        if (is_asked_for(request, path)) {
            pending.push_back(path);
        }
    }
    for (const std::string& name : request.only) {
        if (std::ranges::none_of(run.variables, [&](const auto& entry) {
                return is_within(path_within(request, entry.first).value_or(""), name);
            })) {
            throw NotFoundError(concat("no iteration has a variable at or below ", quote(name)));
        }
    }
    for (std::set<std::string> seen; !pending.empty();) {
        const std::string path = std::move(pending.back());
        pending.pop_back();
        if (path.empty() || !seen.insert(path).second || is_dropped(request, path)) {
            continue;
        }
        const Track<Variable>& track = run.variables.at(path);
        if (holds_once(track, [](const Variable& variable) {
                return has_part(variable.type, Type::Kind::sequence) ||
                       has_part(variable.type, Type::Kind::other);
            })) {
            choice.remarks.push_back(concat("left out ", quote(path), ": there is no array of ",
                                            track.front().value->type));
        } else if (holds_once(track, is_list) && !holds_once(track, [](const Variable& variable) {
                       return variable.shape.size() != 1 ||
                              variable.type.kind() == Type::Kind::array;
                   })) {
            choice.lists.emplace(path, with_values(track, run.coordinates.at(path), files));
        } else if (!has_places || path != "time" || holds_once(track, [](const Variable& variable) {
                       return variable.role != Variable::Role::time;
                   })) {
            choice.variables.emplace(path, as_arrays(track, files));
        }
        for (const auto& span : track) {
            pending.insert(pending.end(), span.value->coordinates.begin(),
                           span.value->coordinates.end());
            pending.push_back(bounds_of(run, *span.value));
            for (const description::Axis& axis : span.value->axes) {
                pending.push_back(axis.coordinates);
            }
        }
    }
    return choice;
}

}  // namespace cistern::stack
