// PnetCDF as its authors advise: CDF-5, nothing filled, and all requests queued and then carried
// out in one call. Its files are not HDF5, and it has no compression.

#include "method.hpp"

#include <pnetcdf.h>

#include <deque>
#include <stdexcept>

namespace bench {
namespace {

void check_netcdf(int status) {
    if (status != NC_NOERR) {
        throw std::runtime_error(std::string("PnetCDF: ") + ncmpi_strerror(status));
    }
}

std::vector<int> as_ints(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// A block's cells in memory, as PnetCDF takes them: a number of elements of an MPI type.
class MemoryLayout {
public:
    explicit MemoryLayout(const Workload& workload) {
        const Shape& block = workload.blocks.front().shape;
        if (workload.ghost == 0) {
            count = static_cast<MPI_Offset>(block.elements());
            return;
        }
        MPI_Type_create_subarray(static_cast<int>(block.size()), as_ints(workload.buffer()).data(),
                                 as_ints(block).data(), as_ints(workload.start()).data(),
                                 MPI_ORDER_C, MPI_FLOAT, &type);
        MPI_Type_commit(&type);
    }
    MemoryLayout(const MemoryLayout&) = delete;
    MemoryLayout& operator=(const MemoryLayout&) = delete;
    ~MemoryLayout() {
        if (type != MPI_FLOAT) {
            MPI_Type_free(&type);
        }
    }

    MPI_Offset count = 1;
    MPI_Datatype type = MPI_FLOAT;
};

/// A place or a shape in a variable, whose first axis counts the records.
std::vector<MPI_Offset> behind(MPI_Offset records, const Shape& shape) {
    std::vector<MPI_Offset> numbers{records};
    numbers.insert(numbers.end(), shape.begin(), shape.end());
    return numbers;
}

/// A rank's columns in one record, as a list of boxes: each run of columns, on each level.
class ColumnBoxes {
public:
    ColumnBoxes(const ColumnMap& map, MPI_Offset record) {
        const std::size_t axes = 1 + map.global.size();
        const auto runs = map.runs();
        for (MPI_Offset level = 0; level < static_cast<MPI_Offset>(map.levels()); ++level) {
            for (const auto& [first, length] : runs) {
                numbers_.insert(numbers_.end(), axes, level);
                numbers_[numbers_.size() - axes] = record;
                numbers_.back() = static_cast<MPI_Offset>(first);
                numbers_.insert(numbers_.end(), axes, 1);
                numbers_.back() = static_cast<MPI_Offset>(length);
            }
        }
        for (std::size_t at = 0; at < numbers_.size(); at += 2 * axes) {
            starts.push_back(&numbers_[at]);
            counts.push_back(&numbers_[at + axes]);
        }
    }

    std::vector<MPI_Offset*> starts;
    std::vector<MPI_Offset*> counts;

private:
    std::vector<MPI_Offset> numbers_;
};

std::vector<int> define_axes(int file, int time, const std::string& stem, const Shape& shape) {
    std::vector<int> axes{time};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        check_netcdf(ncmpi_def_dim(file, (stem + std::to_string(axis)).c_str(),
                                   static_cast<MPI_Offset>(shape[axis]), &axes.emplace_back()));
    }
    return axes;
}

/// A variable's id is its dataset's index.
void define_variables(int file, const Workload& workload) {
    int time = 0;
    check_netcdf(ncmpi_def_dim(file, "time", NC_UNLIMITED, &time));
    std::vector<std::vector<int>> shapes;
    for (const ColumnMap& map : workload.maps) {
        shapes.push_back(
            define_axes(file, time, "map" + std::to_string(shapes.size()) + "_", map.global));
    }
    shapes.push_back(define_axes(file, time, "axis", workload.global));
    for (std::size_t index = 0; index < workload.datasets.size(); ++index) {
        const std::string& dataset = workload.datasets[index];
        const std::vector<int>& axes = shapes[workload.maps.empty() ? 0 : workload.map_of[index]];
        int variable = 0;
        check_netcdf(ncmpi_def_var(file, dataset.c_str(), NC_FLOAT, static_cast<int>(axes.size()),
                                   axes.data(), &variable));
        for (const std::string& name : workload.attributes) {
            check_netcdf(
                ncmpi_put_att_double(file, variable, name.c_str(), NC_DOUBLE, 1, &attribute_value));
        }
    }
    check_netcdf(ncmpi_enddef(file));
}

/// A run is one file, with a record for each iteration. So it describes its variables and stores
/// its attributes only once.
class Pnetcdf final : public Method {
public:
    explicit Pnetcdf(bool is_collective) : is_collective_(is_collective) {}

    [[nodiscard]] bool supports(const Workload& workload, Phase /*phase*/) const override {
        return !workload.compressed && (is_collective_ || workload.maps.empty());
    }

    void open(Job& job) override {
        check_netcdf(ncmpi_create(job.comm, (job.directory / "out.nc").c_str(),
                                  NC_CLOBBER | NC_64BIT_DATA, MPI_INFO_NULL, &file_));
        define_variables(file_, job.workload);
    }

    void write(Job& job) override { transfer(job, ncmpi_iput_vara, ncmpi_iput_varn); }

    void close() override { check_netcdf(ncmpi_close(file_)); }

    void read(Job& job) override {
        check_netcdf(ncmpi_open(job.comm, (job.directory / "out.nc").c_str(), NC_NOWRITE,
                                MPI_INFO_NULL, &file_));
        transfer(job, ncmpi_iget_vara, ncmpi_iget_varn);
        close();
    }

private:
    template <class QueueBox, class QueueBoxes>
    void transfer(Job& job, QueueBox queue_box, QueueBoxes queue_boxes) const {
        if (job.workload.maps.empty()) {
            transfer_blocks(job, queue_box);
        } else {
            transfer_columns(job, queue_boxes);
        }
    }

    template <class Queue>
    void transfer_columns(Job& job, Queue queue) const {
        std::deque<ColumnBoxes> maps;
        for (const ColumnMap& map : job.workload.maps) {
            maps.emplace_back(map, job.iteration);
        }
        for (std::size_t index = 0; index < job.arrays.size(); ++index) {
            const ColumnBoxes& boxes = maps[job.workload.map_of[index]];
            check_netcdf(queue(file_, static_cast<int>(index),
                               static_cast<int>(boxes.starts.size()), boxes.starts.data(),
                               boxes.counts.data(), job.arrays[index].data(),
                               std::ssize(job.arrays[index]), MPI_FLOAT, nullptr));
        }
        wait();
    }

    template <class Queue>
    void transfer_blocks(Job& job, Queue queue) const {
        const Workload& workload = job.workload;
        const MemoryLayout memory(workload);
        // Large arrays gain nothing from being joined, and would be copied.
        const bool waits_for_each =
            workload.blocks.size() == 1 && workload.global.elements() > (1 << 20);
        if (!is_collective_) {
            check_netcdf(ncmpi_begin_indep_data(file_));
        }
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            check_netcdf(queue(
                file_, static_cast<int>(index), behind(job.iteration, box.offset).data(),
                behind(1, box.shape).data(), cells.data(), memory.count, memory.type, nullptr));
            if (waits_for_each) {
                wait();
            }
        });
        wait();
        if (!is_collective_) {
            check_netcdf(ncmpi_end_indep_data(file_));
        }
    }

    void wait() const {
        check_netcdf(
            (is_collective_ ? ncmpi_wait_all : ncmpi_wait)(file_, NC_REQ_ALL, nullptr, nullptr));
    }

    bool is_collective_;
    int file_ = 0;
};

}  // namespace

std::unique_ptr<Method> make_pnetcdf_collective() { return std::make_unique<Pnetcdf>(true); }
std::unique_ptr<Method> make_pnetcdf_independent() { return std::make_unique<Pnetcdf>(false); }

}  // namespace bench
