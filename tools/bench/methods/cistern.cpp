// Cistern, called as a simulation would: it is told no more than the rank's own block.

#include "method.hpp"

#include <cistern/cistern.hpp>

#include <hdf5.h>

#include <optional>

namespace bench {
namespace {

using cistern::Access;
using cistern::Block;
using cistern::ParallelDataCollector;
using cistern::Writer;
using Layout = Workload::Layout;

Block block_of(const Workload& workload, const Box& box, Layout layout) {
    const Block block = layout == Layout::joined ? cistern::joined(box.shape)
                        : layout == Layout::tiled
                            ? cistern::tiled(workload.grid, box.shape)
                            : cistern::placed(workload.global, box.offset, box.shape);
    return workload.ghost == 0 ? block : block.within(workload.buffer(), workload.start());
}

std::vector<Block> blocks_of_maps(const Workload& workload) {
    std::vector<Block> blocks;
    blocks.reserve(workload.maps.size());
    for (const ColumnMap& map : workload.maps) {
        blocks.push_back(map.global.size() == 1
                             ? cistern::indexed(map.columns(), map.ids)
                             : cistern::indexed(map.columns(), map.ids, {map.levels()}).along(1));
    }
    return blocks;
}

void set_attributes(Writer& step, const Workload& workload) {
    for (const std::string& dataset : workload.datasets) {
        for (const std::string& name : workload.attributes) {
            step.set_attribute(dataset, name, attribute_value);
        }
    }
}

class Cistern : public Method {
public:
    explicit Cistern(cistern::Options options = {}, Access access = Access::create)
        : options_(std::move(options)), access_(access) {}

    void open(Job& job) override {
        cistern::Options options = options_;
        if (job.workload.compressed) {
            options.compression = cistern::Compression::gzip(1);
        }
        if (!job.workload.chunk.empty()) {
            options.chunks = job.workload.chunk;
        }
        out_.emplace(job.comm, job.series(), access_, options);
        columns_ = blocks_of_maps(job.workload);
    }

    void close() override {
        out_.value().close();
        out_.reset();
    }

    void write(Job& job) override {
        const Workload& workload = job.workload;
        Writer step = begin(job);
        const auto give = [&](std::size_t index, std::span<float> cells, const Block& block) {
            if (workload.queued) {
                step.put(workload.datasets[index], cistern::borrow(cells), block);
            } else {
                step.write(workload.datasets[index], cells, block);
            }
        };
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            give(index, cells, block_of(workload, box, workload.layout));
        });
        for (std::size_t index = 0; index < workload.map_of.size(); ++index) {
            give(index, job.arrays[index], columns_[workload.map_of[index]]);
        }
        set_attributes(step, workload);
        step.commit();
        stats_ = step.stats();
    }

    void read(Job& job) override {
        const Workload& workload = job.workload;
        ParallelDataCollector in(job.comm, job.series(), Access::read_only);
        const cistern::Reader step = in.read(job.iteration);
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            step.read_into(workload.datasets[index], cells,
                           block_of(workload, box, Layout::placed));
        });
        const std::vector<Block> columns = blocks_of_maps(workload);
        for (std::size_t index = 0; index < workload.map_of.size(); ++index) {
            step.read_into(workload.datasets[index], job.arrays[index],
                           columns[workload.map_of[index]]);
        }
    }

    [[nodiscard]] std::map<std::string, double> breakdown() const override {
        return {{"wait", stats_.wait.slowest_seconds},
                {"plan", stats_.plan.slowest_seconds},
                {"compress", stats_.compress.slowest_seconds},
                {"metadata", stats_.metadata.slowest_seconds},
                {"write", stats_.write.slowest_seconds},
                {"publish", stats_.publish.slowest_seconds}};
    }

protected:
    [[nodiscard]] Writer begin(const Job& job) { return out_.value().begin(job.iteration); }

    void add_rule(const cistern::DatasetOptions& rule) { options_.datasets.push_back({"*", rule}); }

private:
    cistern::Options options_;
    Access access_;
    std::optional<ParallelDataCollector> out_;
    std::vector<Block> columns_;
    cistern::WriteStats stats_;
};

/// What a program sets that wants each iteration on the disk.
class CisternDurable final : public Cistern {
public:
    CisternDurable() : Cistern({.durable = true}) {}

    [[nodiscard]] bool supports(const Workload& /*workload*/, Phase phase) const override {
        return phase == Phase::sync;
    }
};

class CisternMpio final : public Cistern {
public:
    CisternMpio() : Cistern({.engine = cistern::Engine::mpio}) {}

    /// It refuses to compress with an older HDF5.
    [[nodiscard]] bool supports(const Workload& workload, Phase /*phase*/) const override {
        constexpr bool has_filters = H5_VERSION_GE(1, 14, 0);
        return has_filters || !workload.compressed;
    }
};

/// Adds to an iteration that exists, but is empty. That has libhdf5 build the metadata.
class CisternChange final : public Cistern {
public:
    CisternChange() : Cistern({}, Access::append) {}

    void before_run(Job& job) override {
        open(job);
        begin(job).commit();
        close();
    }
};

class CisternRounded final : public Cistern {
public:
    [[nodiscard]] bool supports(const Workload& workload, Phase phase) const override {
        return workload.is_sampled && phase == Phase::write;
    }
    [[nodiscard]] bool is_lossy() const override { return true; }

    void before_run(Job& job) override { add_rule({.tolerance = job.workload.tolerance()}); }
};

/// The program holds the values as doubles, and stores them as `stored`.
class CisternDoubles final : public Cistern {
public:
    explicit CisternDoubles(const cistern::Type& stored) { add_rule({.store_as = stored}); }

    [[nodiscard]] bool supports(const Workload& workload, Phase phase) const override {
        return phase == Phase::write && workload.blocks.size() == 1;
    }

    void before_run(Job& job) override {
        for (const std::vector<float>& array : job.arrays) {
            doubles_.emplace_back(array.begin(), array.end());
        }
    }

    void write(Job& job) override {
        const Workload& workload = job.workload;
        Writer step = begin(job);
        const Block block = block_of(workload, workload.blocks.front(), workload.layout);
        for (std::size_t index = 0; index < doubles_.size(); ++index) {
            step.write(workload.datasets[index], doubles_[index], block);
        }
        set_attributes(step, workload);
        step.commit();
    }

    [[nodiscard]] std::map<std::string, double> breakdown() const override { return {}; }

private:
    std::vector<std::vector<double>> doubles_;
};

/// Only the time for which the caller is blocked counts. The arrays are moved in.
class CisternAsync final : public Cistern {
public:
    [[nodiscard]] bool supports(const Workload& workload, Phase phase) const override {
        return phase == Phase::write && workload.blocks.size() == 1;
    }

    void before_run(Job& job) override { snapshot_ = job.arrays; }

    void write(Job& job) override {
        const Workload& workload = job.workload;
        Writer step = begin(job);
        const Block block = block_of(workload, workload.blocks.front(), workload.layout);
        for (std::size_t index = 0; index < snapshot_.size(); ++index) {
            step.put(workload.datasets[index], std::move(snapshot_[index]), block);
        }
        set_attributes(step, workload);
        step.commit_async();
    }

    void close() override {}
    void after_run() override { Cistern::close(); }

private:
    Arrays snapshot_;
};

}  // namespace

std::unique_ptr<Method> make_cistern_default() { return std::make_unique<Cistern>(); }

std::unique_ptr<Method> make_cistern_durable() { return std::make_unique<CisternDurable>(); }

std::unique_ptr<Method> make_cistern_unsealed() {
    return std::make_unique<Cistern>(cistern::Options{.seal = false});
}

std::unique_ptr<Method> make_cistern_rounded() { return std::make_unique<CisternRounded>(); }

std::unique_ptr<Method> make_cistern_doubles() {
    return std::make_unique<CisternDoubles>(cistern::type_of<double>());
}

std::unique_ptr<Method> make_cistern_store_as() {
    return std::make_unique<CisternDoubles>(cistern::type_of<float>());
}

std::unique_ptr<Method> make_cistern_mpio() { return std::make_unique<CisternMpio>(); }

std::unique_ptr<Method> make_cistern_subfiles() {
    return std::make_unique<Cistern>(cistern::Options{.subfiles = "node"});
}

std::unique_ptr<Method> make_cistern_change() { return std::make_unique<CisternChange>(); }

std::unique_ptr<Method> make_cistern_async() { return std::make_unique<CisternAsync>(); }

}  // namespace bench
