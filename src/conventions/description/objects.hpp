/// \file
/// The variables and groups of an iteration, each read once, when it is first asked for.
#pragma once

#include "conventions/description/attributes.hpp"

namespace cistern::description {

/// It knows only what each object says of itself. What is damaged or unreadable counts as absent,
/// and is noted among the skipped links.
class Objects {
public:
    /// Lists `start` and all below it.
    Objects(const Reader& reader, std::string_view start);

    [[nodiscard]] const Reader& reader() const noexcept { return reader_; }

    /// Of the variables that were listed, sorted.
    [[nodiscard]] const std::vector<std::string>& listed() const noexcept { return listed_; }

    /// Null if there is none. The pointer stays valid.
    [[nodiscard]] Variable* variable(const std::string& path);

    /// Of a variable or a group. None for what does not exist.
    [[nodiscard]] const Attributes& attributes(const std::string& path);

    /// The datasets in the iteration's own group.
    [[nodiscard]] std::vector<std::string> outermost() const;

    /// Runs `work`. If that fails, `link` is skipped.
    void skip_if_failing(LinkInfo link, const std::function<void()>& work);

    /// Gives up what was listed, and the coordinates, records and time that belong to it.
    void move_to(Iteration& iteration) &&;

private:
    void add_dataset(const std::string& path);
    void add_group(const std::string& path, bool has_members);
    [[nodiscard]] bool is_listed(std::string_view path) const;
    [[nodiscard]] Shape shape_of_constant(const std::string& path);
    [[nodiscard]] Shape shape_below(const std::string& group);

    const Reader& reader_;
    std::string start_;
    std::vector<std::string> listed_;
    std::map<std::string, Variable> variables_;
    std::map<std::string, Attributes> groups_;
    std::map<std::string, Attributes> outer_groups_;  ///< Those that were not listed.
    std::map<std::string, Shape> shapes_below_;
    std::vector<LinkInfo> skipped_;
};

/// Of an object or, without a path, of the file's root group.
[[nodiscard]] Attributes attributes_of(const Reader& reader, std::optional<std::string_view> path);

}  // namespace cistern::description
