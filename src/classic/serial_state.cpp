#include "classic/serial_state.hpp"

#include "base/layout/view.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "classic/header.hpp"
#include "read/series/temporary.hpp"

#include <algorithm>

namespace cistern::classic {
namespace {

void expect_one_file(const std::string& name, const Dimensions& mpi_size) {
    if (is_full_name(name) && mpi_size != Dimensions()) {
        throw UsageError("a name that ends in .h5 is one file, but the MPI size is " +
                         mpi_size.toString());
    }
}

}  // namespace

void SerialState::open(const char* filename, const splash::DataCollector::FileCreationAttr& attr) {
    Mode mode = attr.fileAccType;
    begin({Need::closed, concat("open ", show(filename), " as ", show(mode)), Verbosity::files},
          [&] {
              check_open_arguments(filename, mode);
              name_ = filename;
              position_ = mode == Mode::FAT_READ_MERGED ? origin : attr.mpiPosition;
              try {
                  if (mode == Mode::FAT_CREATE || mode == Mode::FAT_WRITE) {
                      open_to_write(attr, mode);
                  }
                  read_header(files_.get(0, [&] { return open_to_read(file_name(position_)); }),
                              mode);
              } catch (...) {
                  discard(0);
                  throw;
              }
              compresses_ = attr.enableCompression;
              mode_ = mode;
          });
}

/// A file that is missing turns `FAT_WRITE` into `FAT_CREATE`, and is there at once, as in
/// libSplash. One that exists stays until its replacement is whole.
void SerialState::open_to_write(const splash::DataCollector::FileCreationAttr& attr, Mode& mode) {
    expect_one_file(name_, attr.mpiSize);
    edited_ = std::filesystem::absolute(file_name(position_));
    const Header header{0, attr.mpiSize, attr.mpiPosition, attr.enableCompression};
    series::restore_name(edited_);
    if (!sys::is_present(edited_)) {
        mode = Mode::FAT_CREATE;
        write_header(start(Edit::Start::first), header);
        commit(0);
        start(Edit::Start::fill);
    } else if (mode == Mode::FAT_CREATE) {
        write_header(start(Edit::Start::replace), header);
    } else {
        start(Edit::Start::change);
    }
    at_exit_.emplace([this] { close_and_report(); });
}

hid_t SerialState::start(Edit::Start start) {
    return start_edit(
        0, {edited_, start, false, is_full_name(name_) ? InSeries::maybe : InSeries::no});
}

void SerialState::read_header(hid_t file, Mode mode) {
    mpi_size_ = read_dimensions(file, SDC_GROUP_HEADER, SDC_ATTR_MPI_SIZE);
    if (mode == Mode::FAT_READ_MERGED) {
        expect_one_file(name_, mpi_size_);
        if (to_shape(mpi_size_).elements() == 0) {
            throw FormatError("the header's MPI size is " + mpi_size_.toString());
        }
    }
    max_id_ = read_max_id(file);
}

hid_t SerialState::file(std::int32_t /*id*/, Missing /*missing*/, std::uint64_t piece) {
    if (!is_reading()) {
        return together([&] {
            if (is_editing(0) && !files_.is_open(0)) {  // `MPI_Finalize` has shut HDF5 down.
                commit(0);
            }
            if (!is_editing(0)) {
                start(Edit::Start::change);
            }
            return use_edit(0);
        });
    }
    // Only the files of a merged set are ever closed to make room.
    return file_to_read(piece, [&] {
        const Dimensions size = pieces();
        if (piece / size[0] / size[1] >= size[2]) {
            throw UsageError("the data belongs to another set of files");
        }
        return file_name(position_ + Dimensions(piece % size[0], piece / size[0] % size[1],
                                                piece / size[0] / size[1]));
    });
}

Dimensions SerialState::pieces() const {
    return mode_ == Mode::FAT_READ_MERGED ? mpi_size_ : Dimensions();
}

std::uint64_t SerialState::piece_at(const Dimensions* position) const {
    if (position == nullptr || mode_ != Mode::FAT_READ_MERGED) {
        return 0;
    }
    if (!layout::fits({to_shape(*position), {1, 1, 1}}, to_shape(mpi_size_))) {
        throw UsageError(concat("expected an MPI position within ", mpi_size_.toString(),
                                ", received ", position->toString()));
    }
    return (*position)[0] + mpi_size_[0] * ((*position)[1] + mpi_size_[1] * (*position)[2]);
}

std::vector<std::int32_t> SerialState::iterations() {
    begin({Need::open, "getEntryIDs"}, [] {});
    const hid_t first = file(0, Missing::fail);
    std::vector<std::int32_t> ids = together([&] { return iterations_in(first); });
    std::ranges::sort(ids, {}, [](std::int32_t id) { return std::to_string(id); });
    return ids;
}

std::string SerialState::file_name(const Dimensions& position) const {
    if (is_full_name(name_)) {
        return name_;
    }
    return name_ + '_' + std::to_string(position[0]) + '_' + std::to_string(position[1]) + '_' +
           std::to_string(position[2]) + ".h5";
}

}  // namespace cistern::classic
