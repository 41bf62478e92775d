/// \file
/// Gives the chosen variables their places and names, and makes the arrays.
#include "conventions/stack/stack.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "conventions/description/attributes.hpp"
#include "conventions/stack/choice.hpp"
#include "conventions/stack/layers.hpp"
#include "conventions/stack/names.hpp"

#include <cistern/error.hpp>

#include <limits>

namespace cistern::stack {
namespace {

using description::joined_path;

/// Of an array or a dimension.
struct Place {
    std::string group;
    std::string name;
};

class Builder {
public:
    Builder(const description::Run& run, const Request& request, std::shared_ptr<const Files> files)
        : run_(run),
          request_(request),
          files_(std::move(files)),
          choice_(choose(run, request, *files_)),
          axes_(choice_.lists, run.origins.size(), keeps_groups()) {}

    Stack build() && {
        if (choice_.variables.empty() && choice_.lists.empty() &&
            !run_.groups.contains(request_.group)) {
            throw NotFoundError(concat("no iteration has the group ", quote(request_.group)));
        }
        stack_.remarks = std::move(choice_.remarks);
        find_groups();
        find_axes();
        name_first_dimension();
        name_members();

        add_first_coordinates();
        for (std::size_t number = 0; number < dimensions_.size(); ++number) {
            add_coordinates(number);
        }
        for (const Member& member : members_) {
            if (!member.is_list) {
                add_variable(member);
            }
        }
        for (const std::string& path : groups_) {
            add_group(path);
        }
        return std::move(stack_);
    }

private:
    /// A variable of the run.
    struct Member {
        std::string path;
        const Track<Variable>* track;
        bool is_list;
        Place place;
        std::vector<std::size_t> dimensions = {};
    };

    [[nodiscard]] bool has_places() const { return run_.origins.front().iteration.has_value(); }

    [[nodiscard]] bool keeps_groups() const { return request_.form != Form::flat; }

    /// Coordinates from outside the request's group come into the root.
    [[nodiscard]] Place place_for(const std::string& path) const {
        std::string inner = path_within(request_, path).value_or("");
        inner = inner.empty() ? last_part(path) : inner;
        if (!keeps_groups()) {
            return {"", inner};
        }
        return {std::string(parent_path(inner)), std::string(last_part(inner))};
    }

    void find_groups() {
        groups_.push_back(request_.group);
        for (const auto& [path, track] : run_.groups) {
            const std::string inner = path_within(request_, path).value_or("");
            const bool is_header = !has_places() && track.front().value->contains("cisternFormat");
            if (keeps_groups() && !inner.empty() && !is_header) {
                names_.add_group(inner);
                if (is_asked_for(request_, path)) {
                    groups_.push_back(path);
                }
            }
        }
    }

    void find_axes() {
        for (const auto& [path, track] : choice_.variables) {
            members_.push_back({path, &track, false, place_for(path)});
        }
        for (const auto& [path, track] : choice_.lists) {
            members_.push_back({path, &track, true, place_for(path)});
        }
        std::ranges::stable_sort(members_, {}, [](const Member& member) {
            return std::pair(std::ranges::count(member.path, '/'), !member.is_list);
        });
        for (Member& member : members_) {
            member.dimensions = axes_.add(*member.track, member.place.group);
        }
    }

    void name_first_dimension() {
        if (!has_places()) {
            return;
        }
        // In a file of netCDF's usual form, the time is an axis of length 1. For one iteration
        // that axis has all that there is to say.
        const std::string path = choice_.time.empty() ? "" : choice_.time.front().value->path;
        if (choice_.lists.contains(path) && request_.form != Form::netcdf &&
            run_.origins.size() == 1) {
            choice_.time.clear();
        }
        iteration_ = names_.for_dimension("", "iteration");
        // A variable or an axis of that name, which is not the iteration's time, keeps it if it
        // can.
        const bool is_stored = choice_.lists.contains(path) &&
                               choice_.lists.at(path).front().value->role == Variable::Role::time;
        if (!choice_.time.empty() && (keeps_groups() || is_stored)) {
            time_ = names_.for_dimension("", "time");
        }
        first_ = request_.form == Form::netcdf && !time_.empty() ? time_ : iteration_;
        stack_.dimensions.push_back({"", first_, run_.origins.size()});
    }

    /// Within a group, a variable has the first claim to its name, and a dimension the second.
    void name_members() {
        for (Member& member : members_) {
            if (!member.is_list) {
                member.place.name = names_.for_array(member.place.group, member.place.name);
            }
        }
        name_dimensions();
        for (const Member& member : members_) {
            used_.emplace(member.place.group, first_);
            for (const std::size_t number : member.dimensions) {
                used_.emplace(member.place.group, dimensions_[number].name);
            }
        }
        for (Member& member : members_) {
            if (member.is_list) {
                const Dimension& dimension = dimensions_[member.dimensions.front()];
                member.place = {dimension.group, dimension.name};
            } else {
                member.place = in_the_open(member.place);
            }
            places_.emplace(member.path, member.place);
        }
    }

    /// An array that a dimension of an outer group would hide takes its group's name too: the `x`
    /// of a vector `E` becomes `E_x`.
    [[nodiscard]] Place in_the_open(Place place) {
        while (names_.is_outer_dimension(place.group, place.name) &&
               (request_.form == Form::tree || used_.contains({place.group, place.name}))) {
            place.name =
                names_.for_array(place.group, concat(last_part(place.group), '_', place.name));
        }
        return place;
    }

    /// Names those that have been added since the last call.
    void name_dimensions() {
        for (std::size_t number = dimensions_.size(); number < axes_.all().size(); ++number) {
            const SharedAxis& axis = axes_.all()[number];
            std::string wish = axis.example.name;
            std::ranges::replace(wish, '/', '_');
            dimensions_.push_back(
                {axis.group, names_.for_dimension(axis.group, wish), axis.longest()});
            stack_.dimensions.push_back(dimensions_.back());
        }
    }

    /// \returns its number among the arrays.
    std::size_t add_array(const Place& place, const Track<Variable>& track,
                          const std::vector<std::size_t>& numbers, bool is_stacked) {
        std::vector<std::string> names(is_stacked ? 1 : 0, first_);
        std::vector<std::uint64_t> lengths;
        for (const std::size_t number : numbers) {
            names.push_back(dimensions_[number].name);
            lengths.push_back(dimensions_[number].length);
        }
        auto [state, attributes] = pile_up(track, lengths, is_stacked, files_);
        refer_to_arrays(place, track, attributes);
        stack_.groups.try_emplace(place.group);
        stack_.arrays.push_back({place.group, place.name, std::move(names),
                                 std::move(attributes.constant), Values(std::move(state))});
        const std::size_t number = stack_.arrays.size() - 1;
        add_changing({place.group, place.name + '@'}, attributes.changing);
        return number;
    }

    /// Makes `coordinates` and `bounds` name the arrays that their variables have become.
    void refer_to_arrays(const Place& user, const Track<Variable>& track,
                         AttributeHistory& attributes) {
        std::map<std::string, std::vector<std::string>> lists;
        const auto add = [&](const char* attribute, const std::string& word) {
            if (std::ranges::count(lists[attribute], word) == 0) {
                lists[attribute].push_back(word);
            }
        };
        const auto refer = [&](const char* attribute, const std::string& path) {
            if (const auto found = places_.find(path); found != places_.end()) {
                const auto& [group, name] = found->second;
                add(attribute, group == user.group ? name : '/' + joined_path(group, name));
            }
        };
        for (const auto& span : track) {
            refer("bounds", bounds_of(run_, *span.value));
            for (const std::string& path : span.value->coordinates) {
                refer("coordinates", path);
            }
            for (const std::string& word : span.value->absent_coordinates) {
                add("coordinates", word);
            }
        }
        for (const auto& [attribute, words] : lists) {
            std::string text;
            for (const std::string& word : words) {
                text += (text.empty() ? "" : " ") + word;
            }
            attributes.erase(attribute);
            attributes.constant.emplace(attribute, to_value(text));
        }
    }

    /// An attribute that changes becomes a coordinate, whose name starts as in `prefix`.
    void add_changing(const Place& prefix, const std::map<std::string, Track<Variable>>& changing) {
        for (const auto& [attribute, given] : changing) {
            std::string name = prefix.name + attribute;
            if (keeps_groups()) {
                std::ranges::replace(name, '/', '_');
            }
            if (std::ranges::count(request_.dropped, joined_path(prefix.group, name)) > 0) {
                continue;
            }
            try {
                const Track<Variable>& track = attributes_.emplace_back(as_arrays(given, *files_));
                (void)pile_up(track, track.front().value->shape, true, files_);
                const std::vector<std::size_t> numbers = axes_.add(track, prefix.group);
                name_dimensions();
                const Place place =
                    in_the_open({prefix.group, names_.for_array(prefix.group, name)});
                stack_.arrays[add_array(place, track, numbers, true)].is_coordinate = true;
            } catch (const MismatchError&) {
                stack_.remarks.push_back(concat("left out the attribute ", quote(name),
                                                ": its type or its number of axes changes"));
            }
        }
    }

    void add_first_coordinates() {
        if (!has_places()) {
            return;
        }
        const bool is_signed =
            std::ranges::max(run_.iterations) <= std::numeric_limits<std::int64_t>::max();
        Value numbers = to_value(run_.iterations);
        numbers.type = Type::integer(sizeof(std::uint64_t), is_signed);
        const Track<Variable> track{
            {0, 1, std::make_shared<const Variable>(variable_of(iteration_, numbers))}};
        stack_.arrays.push_back({"",
                                 iteration_,
                                 {first_},
                                 {},
                                 Values(pile_up(track, numbers.shape, false, files_).values),
                                 {},
                                 true});
        if (!choice_.time.empty()) {
            time_ = time_.empty() ? names_.for_dimension("", "time") : time_;
            places_.emplace(choice_.time.front().value->path, Place{"", time_});
            stack_.arrays[add_array({"", time_}, choice_.time, {}, true)].is_coordinate = true;
        }
    }

    void add_coordinates(std::size_t number) {
        const SharedAxis& axis = axes_.all()[number];
        const Track<Variable> track = axis.coordinates();
        if (track.empty()) {
            return;
        }
        const bool is_fixed = axis.is_fixed();
        Place place{axis.group, dimensions_[number].name};
        if (!is_fixed) {
            place.name = names_.for_array(place.group, place.name + "_values");
        }
        stack_.arrays[add_array(place, track, {number}, !is_fixed)].is_coordinate = true;
    }

    void add_variable(const Member& member) {
        Array& array =
            stack_.arrays[add_array(member.place, *member.track, member.dimensions, has_places())];
        const Variable& last = *member.track->back().value;
        if (last.chunks.size() == last.shape.size()) {
            array.chunks = last.chunks;
        }
        // The words of an attribute cannot name it.
        array.is_coordinate =
            last.role == Variable::Role::coordinate && array.name.find(' ') != std::string::npos;
        if (const auto record = run_.groups.find(last.record);
            !last.record.empty() && record != run_.groups.end()) {
            array.attributes.merge(history_of(record->second).constant);
        }
    }

    /// The root also has the attributes of the iteration and of the file.
    void add_group(const std::string& path) {
        const std::string inner = *path_within(request_, path);
        AttributeHistory attributes;
        if (inner.empty()) {
            attributes = history_of(run_.file_attributes);
            attributes.overwrite(history_of(run_.groups.at("")));
            const auto is_attribute = [](const auto& time) {
                return time && time->variable.empty();
            };
            if (has_places() && std::ranges::any_of(run_.times, is_attribute)) {
                attributes.erase("time");
                attributes.erase("time_units");
            }
        }
        if (const auto own = run_.groups.find(path); !path.empty() && own != run_.groups.end()) {
            attributes.overwrite(history_of(own->second));
        }
        stack_.groups[inner] = std::move(attributes.constant);
        add_changing({inner, ""}, attributes.changing);
    }

    const description::Run& run_;
    const Request& request_;
    std::shared_ptr<const Files> files_;
    Choice choice_;
    SharedAxes axes_;
    Names names_;
    std::vector<std::string> groups_;         ///< Their paths in the iteration.
    std::vector<Member> members_;             ///< The outer ones first.
    std::deque<Track<Variable>> attributes_;  ///< Those that change; `axes_` points into them.
    std::vector<Dimension> dimensions_;       ///< One for each of `axes_`.
    std::map<std::string, Place> places_;     ///< What the variable of each path has become.
    std::set<std::pair<std::string, std::string>> used_;  ///< Each group with its dimensions.
    std::string iteration_;
    std::string time_;
    std::string first_;  ///< The name of the dimension along the iterations.
    Stack stack_;
};

}  // namespace

Stack stack_of(const description::Run& run, const Request& request, bool is_one_file) {
    Files files{run.origins, {}, is_one_file};
    for (const std::optional<description::Time>& time : run.times) {
        files.times.push_back(fingerprint(time));
    }
    return Builder(run, request, std::make_shared<const Files>(std::move(files))).build();
}

}  // namespace cistern::stack
