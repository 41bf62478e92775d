"""What space_test.cpp has Python do."""

import h5py


def add_a_sparse_dataset(path):
    with h5py.File(path, "r+") as f:
        # Unless it reuses space itself, HDF5 counts on zeros past the end.
        fill = 0 if f.id.get_create_plist().get_file_space_strategy()[1] else None
        f.create_dataset("data/0/z", (3000,), "u8", fillvalue=fill)[2999] = 0
