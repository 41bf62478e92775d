/// \file
/// A periodic box of cells, cut into one block for each rank.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <vector>

namespace heat {

/// Along z, y and x: slowest axis first, as in the file.
using Index = std::array<int, 3>;
using Point = std::array<double, 3>;  ///< In cells.

/// A rank's values, with one layer of ghost cells all around.
using Field = std::vector<double>;

struct Neighbours {
    int below = 0;
    int above = 0;
};

class Domain {
public:
    /// Collective. \throws std::runtime_error if a rank would be left without cells.
    Domain(MPI_Comm world, Index global_cells);
    Domain(const Domain&) = delete;
    Domain& operator=(const Domain&) = delete;
    ~Domain();

    [[nodiscard]] Field make_field() const;

    /// Where a cell of this rank, given by its global index, lies in a `Field`.
    [[nodiscard]] std::size_t at(const Index& cell) const {
        return static_cast<std::size_t>(cell[0] - offset[0] + 1) * strides[0] +
               static_cast<std::size_t>(cell[1] - offset[1] + 1) * strides[1] +
               static_cast<std::size_t>(cell[2] - offset[2] + 1);
    }

    [[nodiscard]] bool owns(std::size_t axis, double coordinate) const {
        return coordinate >= offset[axis] && coordinate < offset[axis] + shape[axis];
    }

    /// Calls `visit` with the global index of each of this rank's cells.
    template <class Visit>
    void for_each_cell(Visit visit) const {
        for (int z = offset[0]; z < offset[0] + shape[0]; ++z) {
            for (int y = offset[1]; y < offset[1] + shape[1]; ++y) {
                for (int x = offset[2]; x < offset[2] + shape[2]; ++x) {
                    visit(Index{z, y, x});
                }
            }
        }
    }

    /// Collective. Fills the ghost cells from the neighbours.
    void exchange_halo(Field& field) const;

    MPI_Comm comm = MPI_COMM_NULL;
    int rank = 0;
    Index cells;     ///< Of the whole box.
    Index ranks{};   ///< The process grid.
    Index offset{};  ///< Of this rank's block.
    Index shape{};
    Index padded{};  ///< `shape` with the ghost cells.
    std::array<std::size_t, 3> strides{};
    std::array<Neighbours, 3> neighbours{};

private:
    /// For each axis, the first layer of a `Field` across it.
    std::array<MPI_Datatype, 3> layers_{};
};

}  // namespace heat
