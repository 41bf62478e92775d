/// \file
/// What the data of a run means: its times, and each variable's axes, coordinates, units and
/// missing values. Every view of a run only translates this. It understands netCDF's CF
/// conventions, openPMD, Cistern's meshes and libSplash's domains.
///
/// This is not part of the public interface, and may change in any release.
#pragma once

#include <cistern/detail/reading.hpp>
#include <cistern/mesh.hpp>
#include <cistern/series.hpp>

#include <map>

namespace cistern::description {

/// Without those that cannot be read as a `Value`.
using Attributes = std::map<std::string, Value, std::less<>>;

/// Evenly spaced coordinates, as openPMD and libSplash state them.
struct Ruler {
    double origin = 0;  ///< Of the first value, staggering included.
    double spacing = 1;

    friend auto operator<=>(const Ruler&, const Ruler&) = default;
};

struct Axis {
    /// What an index along it counts.
    enum class Kind : std::uint8_t {
        plain,
        particle,   ///< Of the species `owner`.
        node,       ///< Of the unstructured mesh `owner`.
        cell,       ///< Of the unstructured mesh, or of the adaptive mesh's level, `owner`.
        component,  ///< The numbers of one particle, node or cell.
        mode,       ///< Of openPMD's geometry `thetaMode`.
    };

    std::uint64_t length = 0;
    /// Its dimension or its label in the file. Failing that, particles, nodes and cells are named
    /// after their owner, as in `ions` and `mesh_node`. Otherwise it is empty.
    std::string name = {};
    Kind kind = Kind::plain;
    std::string owner = {};
    /// It has at most one of these two: the variable with its coordinates, or a ruler.
    std::string coordinates = {};
    std::optional<Ruler> ruler = {};
    std::string units = {};  ///< Of either.

    friend bool operator==(const Axis&, const Axis&) = default;
};

/// A dataset, or a constant of openPMD: an empty group whose attribute `value` is all its elements.
struct Variable {
    enum class Role : std::uint8_t {
        data,
        coordinate,  ///< Of an axis, or named by CF's `coordinates` or `bounds`.
        time,        ///< The iteration's.
        structure,   ///< The points, cells or boxes of a mesh, or openPMD's particle patches.
    };

    std::string path;
    Type type;
    Shape shape;  ///< Without axes for a constant whose shape nothing tells.
    Shape chunks = {};
    std::optional<Value> constant = {};  ///< One element.
    Attributes attributes = {};
    Role role = Role::data;

    std::vector<Axis> axes = {};  ///< One for each of `shape`.
    /// The variables that CF's attribute `coordinates` names, and its names that lead to none.
    std::vector<std::string> coordinates = {};
    std::vector<std::string> absent_coordinates = {};
    /// The openPMD record of which it is a component, whose attributes hold for it too. A scalar
    /// record is the variable itself. Empty for other variables.
    std::string record = {};
    /// Of its grid, such as `cartesian`. Empty unless openPMD or libSplash puts it on one.
    std::string geometry = {};
    /// Why the attributes of that grid are of no use. Its axes then have no rulers.
    std::string grid_fault = {};

    /// As CF spells them. A value in these is `(stored * scale_factor + add_offset) * unit_si`.
    std::string units = {};
    double scale_factor = 1;
    double add_offset = 0;
    double unit_si = 1;
    /// The stored values that stand for none: the attributes `_FillValue` and `missing_value`, and
    /// Cistern's option `fill`. Each may have several elements, and another type than the variable.
    std::vector<Value> missing = {};

    friend bool operator==(const Variable&, const Variable&) = default;
};

/// A group of particles. Its variables have an axis of the kind `particle`.
struct Species {
    std::string path;
    std::uint64_t count = 0;
    /// The group with `x`, `y` and `z`, or a variable with all of them.
    std::string position;
};

struct Time {
    double value = 0;
    std::string units = {};     ///< As CF spells them; `s` for openPMD. Empty if unknown.
    std::string variable = {};  ///< That holds it. Empty for the iteration's attribute `time`.

    friend bool operator==(const Time&, const Time&) = default;
};

/// Paths are relative to the iteration, and each list is sorted by them.
struct Iteration {
    std::optional<Time> time;
    std::vector<Variable> variables;
    std::map<std::string, Attributes> groups;  ///< The iteration itself is `""`.
    Attributes file_attributes;
    std::vector<Species> species;
    std::vector<mesh::Entry> meshes;
    /// The links that lead to no new variable or group: to nothing, to a group that has another
    /// name too, or to an object that is damaged or unreadable.
    std::vector<LinkInfo> skipped;

    /// Null if there is none.
    [[nodiscard]] const Variable* find(std::string_view path) const;
};

/// Describes the object `start` and all below it, with the coordinates and the time that belong to
/// them, wherever those lie. It reads no values but the time. A missing `start` is `skipped`.
[[nodiscard]] Iteration describe(const Reader& reader, std::string_view start = "");

/// The same as `describe(reader).time`, for less work.
[[nodiscard]] std::optional<Time> time_of(const Reader& reader);

/// How one thing changes in the course of a run. It is absent from the iterations between spans.
template <class T>
struct Span {
    std::size_t begin = 0;  ///< These two are places in `Run::iterations`.
    std::size_t end = 0;
    std::shared_ptr<const T> value;  ///< The same pointer as in the span before, if it is equal.
};

template <class T>
using Track = std::vector<Span<T>>;

/// Its size grows only with what changes.
struct Run {
    std::vector<std::uint64_t> iterations;
    std::vector<detail::Origin> origins;
    std::vector<std::optional<Time>> times;
    std::map<std::string, Track<Variable>> variables;
    /// The stored values of the variables that are the coordinates of an axis.
    std::map<std::string, Track<Value>> coordinates;
    std::map<std::string, Track<Attributes>> groups;
    Track<Attributes> file_attributes;
    std::map<std::string, Track<LinkInfo>> skipped;
};

/// Describes each of the `iterations`, in the given order. \throws what opening one throws.
[[nodiscard]] Run describe_run(const Series& series, std::span<const std::uint64_t> iterations,
                               std::string_view start = "");

}  // namespace cistern::description
