#include "conventions/scene/pool.hpp"

#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "conventions/description/attributes.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::description {
namespace {

/// Empty if nothing speaks against showing it.
std::string flaw_of(const Variable& variable) {
    const Type::Kind kind = variable.type.kind();
    if (!is_number(variable.type) && kind != Type::Kind::boolean &&
        kind != Type::Kind::enumeration) {
        return "its type " + variable.type.name() + " is no real number";
    }
    if (variable.shape.empty()) {
        return variable.constant ? "the constant has no shape" : "it is a single value";
    }
    return variable.shape.elements() == 0 ? "it is empty in at least one iteration" : "";
}

}  // namespace

Pool::Pool(const Iteration& iteration, const Obstacle& obstacle, std::vector<Note>& notes)
    : iteration_(iteration), obstacle_(obstacle), notes_(notes) {
    for (const Variable& variable : iteration.variables) {
        std::string reason = flaw_of(variable);
        if (reason = reason.empty() ? obstacle(variable) : reason; reason.empty()) {
            left_.insert(left_.end(), variable.path);
        } else if (variable.role == Variable::Role::data) {
            leave_out(variable.path, reason);
        }
    }
}

const Variable* Pool::find(const std::string& path) const {
    return left_.contains(path) ? iteration_.find(path) : nullptr;
}

Quantity Pool::take(const Variable& variable, const std::vector<std::size_t>& along,
                    std::optional<std::size_t> components) {
    Quantity quantity{variable.path, {}};
    for (std::uint64_t index = 0; index < (components ? variable.shape[*components] : 1); ++index) {
        quantity.columns.push_back(
            column_of(variable, along,
                      components ? std::optional(Component{*components, index}) : std::nullopt));
    }
    for (const Value& missing : variable.missing) {
        for (const double mark : numbers_in(missing)) {
            if (!std::isnan(mark)) {
                remark(variable.path,
                       concat("has ", mark * variable.scale_factor + variable.add_offset,
                              " for missing values, which a viewer takes for a number"));
            }
        }
    }
    drop(variable.path);
    return quantity;
}

Quantity Pool::take_rows(const Variable& variable) {
    const auto found = std::ranges::find(variable.axes, Axis::Kind::component, &Axis::kind);
    return take(variable, std::vector<std::size_t>(variable.axes.size()),
                found == variable.axes.end()
                    ? std::nullopt
                    : std::optional<std::size_t>(found - variable.axes.begin()));
}

std::optional<Quantity> Pool::take_vector(const Variable& variable,
                                          const std::vector<std::size_t>& along,
                                          const std::function<bool(const Variable&)>& fits) {
    const std::string record(parent_path(variable.path));
    std::array<const Variable*, 3> members{};
    for (std::size_t index = 0; index < members.size(); ++index) {
        members[index] =
            iteration_.find(joined_path(record, std::string_view("xyz").substr(index, 1)));
    }
    const auto is_fit = [&](const Variable* member) {
        return member == nullptr ||
               (find(member->path) != nullptr &&
                (member->constant || (member->shape == variable.shape && fits(*member))));
    };
    if (record.empty() || std::ranges::count(members, &variable) == 0 ||
        std::ranges::count(members, nullptr) > 1 || !std::ranges::all_of(members, is_fit)) {
        return std::nullopt;
    }
    Quantity vector{record, {}};
    for (const Variable* const member : members) {
        vector.columns.push_back(member == nullptr ? Column()
                                                   : take(*member, along, {}).columns[0]);
    }
    return vector;
}

void Pool::expect_usable(const std::string& coordinates) const {
    if (const std::string reason = obstacle_(*iteration_.find(coordinates)); !reason.empty()) {
        throw MismatchError("it has the coordinates " + quote(coordinates) + ", and " + reason);
    }
}

void Pool::remark(const std::string& path, std::string text) {
    notes_.push_back({Note::Kind::remark, path, std::move(text)});
}

void Pool::leave_out(const std::string& path, std::string reason) {
    notes_.push_back({Note::Kind::left_out, path, std::move(reason)});
    drop(path);
}

bool Pool::attempt(const std::string& path, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const MismatchError& error) {
        leave_out(path, error.what());
    } catch (const Error& error) {
        leave_out(path, error.what());
        notes_.back().kind = Note::Kind::lost;
    }
    return false;
}

}  // namespace cistern::description
