/// \file
/// A run in netCDF's data model: each variable is one array, with the iterations along its first
/// axis. xarray's engine and `cistern netcdf` both show this. It is made from the description of
/// the run, and adds only names, padding, and a type that holds the values of all iterations.
///
/// This is not part of the public interface, and may change in any release.
#pragma once

#include <cistern/detail/description.hpp>

namespace cistern::stack {

enum class Form : std::uint8_t {
    flat,    ///< All is in the root, and is named by its path.
    tree,    ///< With groups, as for xarray: a dimension hides all arrays of its name below it.
    netcdf,  ///< With groups. The first dimension is `time`, if the run has times.
};

struct Request {
    std::filesystem::path name;  ///< A series, or a file. One without iterations gets no new axis.
    std::size_t threads = 0;
    std::optional<std::vector<std::uint64_t>> iterations = {};  ///< By default all.
    std::string group = {};              ///< It becomes the root. The next two are relative to it.
    std::vector<std::string> only = {};  ///< Variables and groups. Their coordinates come along.
    std::vector<std::string> dropped = {};
    Form form = Form::flat;
};

/// The elements of an array, which are read when they are asked for. It holds no open file, and
/// any thread may use it.
class Values {
public:
    struct State;
    explicit Values(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}

    /// Of a fixed size, and no array type: an element's own axes are the last ones of `shape`.
    [[nodiscard]] const Type& type() const noexcept;
    /// Of one iteration. What that lacks is padded.
    [[nodiscard]] const Shape& shape() const noexcept;
    /// How many iterations there are. Nothing for an array without that axis, whose place is 0.
    [[nodiscard]] std::optional<std::size_t> places() const noexcept;

    /// Puts the same box of each of these places into `out`, one after the other.
    /// \throws ChangedError if an iteration has been replaced. Rows or iterations that a running
    /// job has added are no reason. MismatchError for an integer that `type` would round.
    void read(std::span<const std::size_t> places, const Box& box, std::span<std::byte> out) const;

    /// For another process of the same build.
    [[nodiscard]] std::string pack() const;
    [[nodiscard]] static Values unpack(std::string_view packed);

private:
    std::shared_ptr<const State> state_;
};

struct Array {
    std::string group;
    std::string name;
    std::vector<std::string> dimensions;  ///< Each belongs to its group, or to one above.
    /// As in the CF conventions, by which a reader still has to mask and unpack the values.
    description::Attributes attributes;
    Values values;
    Shape chunks = {};  ///< Of one iteration, if it is stored in chunks.
    /// Set for the coordinates that no attribute `coordinates` names.
    bool is_coordinate = false;
};

struct Dimension {
    std::string group;
    std::string name;
    std::uint64_t length = 0;
};

struct Stack {
    std::map<std::string, description::Attributes> groups;  ///< The root is `""`.
    std::vector<Dimension> dimensions;
    std::vector<Array> arrays;
    std::vector<std::string> remarks;  ///< What is left out, and why.
};

/// Looks at every iteration. A job may be writing meanwhile.
/// \throws NotFoundError if there is nothing to show, MismatchError for a variable that no one
/// array can hold, and what reading an iteration or a variable that is asked for throws.
[[nodiscard]] Stack open(const Request& request);

}  // namespace cistern::stack
