// The classic interface, called as a program written for libSplash would.

#include "method.hpp"

#include <splash/splash.h>

namespace bench {
namespace {

using splash::DataCollector;
using splash::Dimensions;
using Layout = Workload::Layout;

Dimensions dimensions(const Shape& shape, hsize_t padding = 1) {
    Dimensions result(padding, padding, padding);
    std::reverse_copy(shape.begin(), shape.end(), result.getPointer());
    return result;
}

void open_series(splash::ParallelDataCollector& collector, const Job& job,
                 DataCollector::FileAccType mode) {
    DataCollector::FileCreationAttr attr;
    attr.fileAccType = mode;
    collector.open(job.series().c_str(), attr);
}

class Classic final : public Method {
public:
    /// A parallel collector does not compress, and takes one block from each rank.
    [[nodiscard]] bool supports(const Workload& workload, Phase /*phase*/) const override {
        return !workload.compressed && workload.blocks.size() == 1;
    }

    void write(Job& job) override {
        const Workload& workload = job.workload;
        const Shape grid = workload.layout == Layout::tiled ? workload.grid : Shape{job.ranks};
        splash::ParallelDataCollector out(job.comm, MPI_INFO_NULL, dimensions(grid), 1);
        open_series(out, job, DataCollector::FAT_CREATE);

        const auto ndims = static_cast<std::uint32_t>(workload.global.size());
        const bool is_derived = workload.layout == Layout::tiled || ndims == 1;
        const splash::ColTypeFloat type;
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            const char* const name = workload.datasets[index].c_str();
            const splash::Selection select(dimensions(workload.buffer()), dimensions(box.shape),
                                           dimensions(workload.start(), 0));
            if (is_derived) {
                out.write(job.iteration, type, ndims, select, name, cells.data());
            } else {
                out.write(job.iteration, dimensions(workload.global), dimensions(box.offset, 0),
                          type, ndims, select, name, cells.data());
            }
            for (const std::string& attribute : workload.attributes) {
                out.writeAttribute(job.iteration, splash::ColTypeDouble(), name, attribute.c_str(),
                                   &attribute_value);
            }
        });
        out.close();
    }

    void read(Job& job) override {
        const Workload& workload = job.workload;
        splash::ParallelDataCollector in(job.comm, MPI_INFO_NULL, dimensions({job.ranks}), 1);
        open_series(in, job, DataCollector::FAT_READ);
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            Dimensions size;
            in.read(job.iteration, dimensions(box.shape), dimensions(box.offset, 0),
                    workload.datasets[index].c_str(), dimensions(workload.buffer()),
                    dimensions(workload.start(), 0), size, cells.data());
        });
        in.close();
    }
};

}  // namespace

std::unique_ptr<Method> make_classic() { return std::make_unique<Classic>(); }

}  // namespace bench
