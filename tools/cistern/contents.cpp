#include "contents.hpp"

#include "base/path.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

namespace cistern::program {

void Remarks::leave_out(const std::string& name, const std::string& reason) {
    add("left out " + in_quotes(name) + ": " + reason);
}

void Remarks::lose(const std::string& name, const std::string& cause) {
    leave_out(name, cause);
    has_losses_ = true;
}

bool Remarks::attempt(const std::string& name, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        lose(name, error.what());
        return false;
    }
}

Status Remarks::print() const {
    std::ranges::for_each(texts_, warn);
    return has_losses_ ? Status::negative : Status::success;
}

std::string problem_of(const LinkInfo& link) {
    switch (link.target) {
        case LinkInfo::Target::known_group:
            return "it is another name for the group " +
                   in_quotes(link.same_as.empty() ? "." : link.same_as);
        case LinkInfo::Target::nothing:
            return "the link to " + link.destination + " leads nowhere";
        case LinkInfo::Target::damaged:
        case LinkInfo::Target::unreadable:
            return link.fault;
        default:
            return {};
    }
}

bool is_loss(const LinkInfo& link) {
    return link.target == LinkInfo::Target::damaged ||
           link.target == LinkInfo::Target::unreadable ||
           (link.target == LinkInfo::Target::nothing && link.kind != LinkInfo::Kind::soft);
}

description::Iteration describe_with_remarks(const Reader& reader, const std::string& start,
                                             Remarks& remarks) {
    description::Iteration iteration = description::describe(reader, start);
    for (const LinkInfo& link : iteration.skipped) {
        if (is_loss(link)) {
            remarks.lose(link.path, problem_of(link));
        } else {
            remarks.leave_out(link.path, problem_of(link));
        }
    }
    return iteration;
}

Contents contents_of(const Reader& reader, const std::string& start, Remarks& remarks) {
    Contents contents{describe_with_remarks(reader, start, remarks)};
    const auto is_wanted = [&](const std::string& path) {
        return start.empty() || is_within(path, start);
    };
    for (const auto& [path, attributes] : contents.described.groups) {
        if (is_wanted(path)) {
            contents.groups.push_back(path);
        }
    }
    for (const description::Variable& variable : contents.described.variables) {
        if (is_wanted(variable.path) && variable.constant) {
            contents.groups.push_back(variable.path);
            contents.constants.push_back(
                {variable.path, *variable.constant,
                 variable.shape.empty() ? std::nullopt : std::optional(variable.shape)});
        } else if (is_wanted(variable.path)) {
            contents.datasets.push_back(variable.path);
        }
    }
    std::ranges::sort(contents.groups);
    return contents;
}

}  // namespace cistern::program
