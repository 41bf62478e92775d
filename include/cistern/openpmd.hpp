/// \file
/// Meshes and particles with their units, as the openPMD standard 1.1.0 lays them out.
///
/// A component is named `record` if it is a scalar, and `record/component` otherwise, as in `rho`
/// and `E/x`. All text is ASCII. As with a `Writer`, a bad argument is an error of the next round,
/// on every rank.
#pragma once

#include <cistern/reader.hpp>
#include <cistern/writer.hpp>

namespace cistern::openpmd {

/// Powers of the SI base quantities: a velocity is `{.length = 1, .time = -1}`.
struct Dimension {
    double length = 0;
    double mass = 0;
    double time = 0;
    double current = 0;
    double temperature = 0;
    double amount = 0;
    double luminous_intensity = 0;

    friend bool operator==(const Dimension&, const Dimension&) = default;
};

/// What a component's numbers mean. All but `unit_si` are the same throughout a record.
struct Quantity {
    Dimension dimension = {};
    double unit_si = 1;      ///< Stored value times this is the value in SI.
    double time_offset = 0;  ///< From the iteration's time, in its unit.

    friend bool operator==(const Quantity&, const Quantity&) = default;
};

struct Time {
    double time = 0;
    double dt = 1;       ///< The latest step.
    double unit_si = 1;  ///< In seconds.
};

/// Who wrote the file. An empty text is left out; without `software`, it is Cistern.
struct Provenance {
    std::string author = {};
    std::string software = {};
    std::string software_version = {};
};

/// Collective, once in every iteration. Marks the file as openPMD, and dates it.
void describe_iteration(Writer& writer, const Time& time, const Provenance& provenance = {});

enum class Geometry : std::uint8_t { cartesian, theta_mode, other };

/// One axis of a mesh.
struct Axis {
    std::string label;
    double spacing = 1;
    double origin = 0;    ///< Where the first cell begins.
    double position = 0;  ///< Of this component's values within a cell, in [0, 1).
};

struct Grid {
    /// One for each of the array's axes, slowest first; `theta_mode` has none for the modes.
    std::vector<Axis> axes;
    double unit_si = 1;  ///< Of spacing and origin, in metres.
    Geometry geometry = Geometry::cartesian;
    std::string geometry_parameters = {};  ///< `theta_mode` needs them, as in `m=3;imag=+`.
};

/// Local. Queues a block of a mesh component, as `Writer::put` does, and describes it.
void put_mesh(Writer& writer, std::string_view name, Payload data, const Block& block,
              const Grid& grid, const Quantity& quantity = {}, const DatasetOptions& options = {});

/// Local. A mesh component that has the same value everywhere, and takes no space.
void put_constant_mesh(Writer& writer, std::string_view name, const Value& value,
                       const Shape& shape, const Grid& grid, const Quantity& quantity = {});

template <Element T>
void put_constant_mesh(Writer& writer, std::string_view name, const T& value, const Shape& shape,
                       const Grid& grid, const Quantity& quantity = {}) {
    if (const Payload one = borrow(std::span(&value, 1)); one.error) {
        writer.put(name, one);  // Raises the error on all ranks.
    } else {
        put_constant_mesh(writer, name, to_value(value), shape, grid, quantity);
    }
}

/// From `begin` up to, but without, `end` along one axis, in the unit of the particles' positions.
struct Interval {
    std::string axis;
    double begin = 0;
    double end = 0;
};

using Region = std::vector<Interval>;

/// Particles that follow each other in the records, and the region in which they all lie.
struct Patch {
    std::uint64_t count = 0;
    Region region;
};

/// Writes the records of one particle species. It must not outlive its `Writer`.
class Species {
public:
    /// Collective. This rank has `count` particles, which follow those of lower ranks. Positions
    /// and patches are in units of `length_unit_si` metres.
    Species(Writer& writer, std::string_view name, std::uint64_t count, double length_unit_si = 1);

    /// Local. Queues a component, as `Writer::put` does, with one value for each particle.
    /// The record `id` is stored as `uint64`, and a value that this cannot hold is an error.
    void put(std::string_view name, Payload data, const Quantity& quantity = {},
             const DatasetOptions& options = {});

    /// Local. Queues `position/<axis>`, with a constant `positionOffset/<axis>` of 0.
    void put_position(std::string_view axis, Payload data, const DatasetOptions& options = {});

    /// Local. A component that has the same value for all particles, and takes no space.
    void put_constant(std::string_view name, const Value& value, const Quantity& quantity = {});

    template <Element T>
    void put_constant(std::string_view name, const T& value, const Quantity& quantity = {}) {
        if (const Payload one = borrow(std::span(&value, 1)); one.error) {
            put(name, one);  // Raises the error on all ranks.
        } else {
            put_constant(name, to_value(value), quantity);
        }
    }

    /// Collective. Divides this rank's particles, in order, into patches. All regions on all ranks
    /// name the same axes: those of the positions.
    void write_patches(const std::vector<Patch>& patches);

private:
    Writer* writer_;
    std::string path_;
    std::uint64_t count_;
    double length_unit_si_;
    Tally rows_;
};

/// A component to read, be it a dataset or a constant. Local, with the errors of a `Reader`.
/// A constant that states no shape has that of the other components of its mesh or species, and no
/// axes if there are none.
class Component {
public:
    /// Both follow the file's `meshesPath` and `particlesPath`. \throws NotFoundError
    [[nodiscard]] static Component of_mesh(const Reader& reader, std::string_view name);
    [[nodiscard]] static Component of_species(const Reader& reader, std::string_view species,
                                              std::string_view name);

    /// Its name for the `Reader`, as for `read_into` or further attributes.
    [[nodiscard]] const std::string& path() const noexcept { return path_; }
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
    [[nodiscard]] bool is_constant() const noexcept { return constant_; }
    [[nodiscard]] Quantity quantity() const;

    /// The stored values, not scaled by `unit_si`.
    template <Element T>
    [[nodiscard]] std::vector<T> read() const {
        return read<T>(Box{Shape::filled(shape_.size(), 0), shape_});
    }

    template <Element T>
    [[nodiscard]] std::vector<T> read(const Box& box) const {
        if (!constant_) {
            return reader_.read<T>(path_, box);
        }
        return std::vector<T>(count(box, sizeof(T)), reader_.attribute<T>(path_, "value"));
    }

private:
    Component(Reader reader, const std::string& parent, std::string_view name, bool is_mesh);
    [[nodiscard]] std::size_t count(const Box& box, std::size_t element_bytes) const;

    Reader reader_;
    std::string record_;
    std::string path_;
    Shape shape_;
    bool constant_ = false;
};

/// Local. The rows of the patches that overlap `region`, ascending, with neighbours merged. They
/// hold every particle in the region, and usually others too. An axis that `region` leaves out is
/// unbounded, and a species without patches gives all its rows.
/// \throws NotFoundError for an unknown species or axis, FormatError unless the patches hold every
/// row exactly once.
[[nodiscard]] std::vector<Box> rows_near(const Reader& reader, std::string_view species,
                                         const Region& region);

}  // namespace cistern::openpmd
