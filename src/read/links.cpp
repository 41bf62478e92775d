#include "read/links.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "format/decode/group.hpp"
#include "read/reuse_list.hpp"
#include "read/scales.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

namespace cistern::reader {
namespace {

using LinkTarget = LinkInfo::Target;

/// A fault in one object does not hide the others.
class Walk {
public:
    enum class Reach : std::uint8_t {
        /// Depth first, as libhdf5 goes. Other links are followed, but no group behind them is
        /// entered.
        hard_links,
        /// Level by level, so that each group gets its shortest name. Other links come last.
        all_links,
    };

    struct Step {
        LinkInfo link;
        std::optional<decode::Place> place = {};  ///< Of a hard link, from the start.
        bool is_placeholder = false;
        Outcome failure = {};
    };

    Walk(const Tree& tree, Reach reach) : tree_(tree), reach_(reach) {}

    /// Gives `visit` a `Step` for `start`, and one for each link below it.
    template <class Visit>
    void from(std::string start, const Visit& visit) {
        hard_.push_back({{std::move(start)}});
        while (!hard_.empty() || !indirect_.empty()) {
            std::deque<Step>& queue = hard_.empty() ? indirect_ : hard_;
            Step step = std::move(queue.front());
            queue.pop_front();
            attempt(step.failure, [&] { follow(step); });
            if (step.failure) {
                step.link.target = step.failure->cause == ErrorCode::format
                                       ? LinkTarget::damaged
                                       : LinkTarget::unreadable;
                step.link.fault = step.failure->message;
            }
            visit(step);
        }
    }

private:
    void follow(Step& step) {
        if (reach_ == Reach::all_links) {
            tree_.expect_original(step.link.path);
        }
        step.place = step.place ? step.place : reader::resolve(tree_.root(), step.link.path);
        if (!step.place) {
            return;
        }
        const decode::Object object(*step.place->file, step.place->address);
        switch (object.kind()) {
            case decode::Object::Kind::group:
                return enter(step.link, object);
            case decode::Object::Kind::dataset:
                step.link.target = LinkTarget::dataset;
                step.is_placeholder = is_placeholder(object);
                return;
            case decode::Object::Kind::committed_type:
                step.link.target = LinkTarget::named_type;
                return;
            case decode::Object::Kind::unknown:
                decode::Structure{"object", object.address()}.damaged("is of no kind");
        }
    }

    void enter(LinkInfo& link, const decode::Object& group) {
        link.target = LinkTarget::group;
        if (reach_ == Reach::hard_links && link.kind != LinkInfo::Kind::hard) {
            return;
        }
        const auto [first, is_new] =
            entered_.try_emplace({&group.file(), group.address()}, link.path);
        if (!is_new) {
            link.target = LinkTarget::known_group;
            link.same_as = first->second;
            return;
        }
        std::vector<decode::Link> members = decode::Group(group).links();
        const std::string prefix = link.path.empty() ? "" : link.path + '/';
        const std::size_t most = most_levels(tree_.start());
        if (!members.empty() && std::cmp_greater_equal(std::ranges::count(prefix, '/'), most)) {
            throw UnsupportedError(concat("the members of ", quote(link.path),
                                          " are nested more than ", most, " levels deep"));
        }
        if (reach_ == Reach::hard_links) {
            std::ranges::reverse(members);
        }
        for (const decode::Link& member : members) {
            add(group.file(), member, {{prefix + std::string(member.name)}});
        }
    }

    void add(const decode::File& file, const decode::Link& member, Step step) {
        if (member.kind != decode::Link::Kind::hard) {
            step.link.kind = member.kind == decode::Link::Kind::soft ? LinkInfo::Kind::soft
                                                                     : LinkInfo::Kind::external;
            step.link.destination = destination_of(member);
            indirect_.push_back(std::move(step));
            return;
        }
        step.place = {&file, member.address};
        hard_.insert(reach_ == Reach::hard_links ? hard_.begin() : hard_.end(), std::move(step));
    }

    const Tree& tree_;
    Reach reach_;
    std::deque<Step> hard_;
    std::deque<Step> indirect_;  ///< Soft and external links, which wait until `hard_` is empty.
    std::map<std::pair<const decode::File*, std::uint64_t>, std::string> entered_;
};

}  // namespace

std::vector<LinkInfo> links_below(const Tree& tree, std::string_view start) {
    std::vector<LinkInfo> links;
    Walk(tree, Walk::Reach::all_links)
        .from(normal_path(start, tree.start()), [&](Walk::Step& step) {
            if (!step.is_placeholder || step.link.kind != LinkInfo::Kind::hard || links.empty()) {
                links.push_back(std::move(step.link));
            }
        });
    std::ranges::sort(links, {}, &LinkInfo::path);
    return links;
}

std::vector<std::string> paths_below(const Tree& tree, LinkTarget kind) {
    std::vector<std::string> paths;
    Walk(tree, Walk::Reach::hard_links).from("", [&](Walk::Step& step) {
        LinkInfo& link = step.link;
        // A link to a damaged file is left out, as one to a missing file is.
        if (step.failure &&
            (link.kind != LinkInfo::Kind::external || link.target != LinkTarget::damaged)) {
            step.failure->raise();
        }
        const LinkTarget found =
            link.target == LinkTarget::known_group ? LinkTarget::group : link.target;
        if (found == kind && !step.is_placeholder && !link.path.empty()) {
            paths.push_back(std::move(link.path));
        }
    });
    if (tree.start() == PathStart::iteration) {
        const std::shared_ptr<const ReuseList> record = reuse_list_of(tree.root());
        for (const auto& [path, origin] : *record) {
            if (origin.digest.has_value() == (kind == LinkTarget::dataset)) {
                paths.push_back(path);
            }
        }
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

std::unordered_map<std::uint64_t, std::string> names_by_address(const Tree& tree) {
    std::unordered_map<std::uint64_t, std::string> names;
    Walk(tree, Walk::Reach::hard_links).from("", [&](const Walk::Step& step) {
        if (step.link.kind != LinkInfo::Kind::hard) {
            return;
        }
        if (step.failure && step.failure->cause != ErrorCode::format &&
            step.failure->cause != ErrorCode::unsupported) {
            step.failure->raise();
        }
        names.try_emplace(step.place->address, last_part(step.link.path));
    });
    return names;
}

}  // namespace cistern::reader
