#include "domain.hpp"

#include <stdexcept>

namespace heat {

Domain::Domain(MPI_Comm world, Index global_cells) : cells(global_cells) {
    int size = 0;
    MPI_Comm_size(world, &size);
    MPI_Dims_create(size, 3, ranks.data());
    if (ranks[0] > cells[0] || ranks[1] > cells[1] || ranks[2] > cells[2]) {
        throw std::runtime_error("there are too few cells for so many ranks");
    }
    const Index periodic{1, 1, 1};
    MPI_Cart_create(world, 3, ranks.data(), periodic.data(), 0, &comm);
    MPI_Comm_rank(comm, &rank);

    Index place{};
    MPI_Cart_coords(comm, rank, 3, place.data());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        offset[axis] = cells[axis] * place[axis] / ranks[axis];
        shape[axis] = cells[axis] * (place[axis] + 1) / ranks[axis] - offset[axis];
        padded[axis] = shape[axis] + 2;
        MPI_Cart_shift(comm, static_cast<int>(axis), 1, &neighbours[axis].below,
                       &neighbours[axis].above);
    }
    const auto row = static_cast<std::size_t>(padded[2]);
    strides = {static_cast<std::size_t>(padded[1]) * row, row, 1};

    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Index corner{};
        Index layer = padded;
        layer[axis] = 1;
        MPI_Type_create_subarray(3, padded.data(), layer.data(), corner.data(), MPI_ORDER_C,
                                 MPI_DOUBLE, &layers_[axis]);
        MPI_Type_commit(&layers_[axis]);
    }
}

Domain::~Domain() {
    for (MPI_Datatype& layer : layers_) {
        MPI_Type_free(&layer);
    }
    MPI_Comm_free(&comm);
}

Field Domain::make_field() const { return Field(static_cast<std::size_t>(padded[0]) * strides[0]); }

void Domain::exchange_halo(Field& field) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto shift = [&](int from_layer, int to_rank, int to_layer, int from_rank) {
            const double* source = &field[static_cast<std::size_t>(from_layer) * strides[axis]];
            double* target = &field[static_cast<std::size_t>(to_layer) * strides[axis]];
            MPI_Sendrecv(source, 1, layers_[axis], to_rank, 0, target, 1, layers_[axis], from_rank,
                         0, comm, MPI_STATUS_IGNORE);
        };
        const auto [below, above] = neighbours[axis];
        shift(1, below, shape[axis] + 1, above);
        shift(shape[axis], above, 0, below);
    }
}

}  // namespace heat
