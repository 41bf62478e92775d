// ADIOS2's BP5 engine, with deferred puts and gets. Its files are not HDF5.

#include "method.hpp"

#include <adios2.h>

#include <optional>

namespace bench {
namespace {

adios2::Dims adios_dims(const Shape& shape) { return {shape.begin(), shape.end()}; }

void select(adios2::Variable<float>& variable, const Workload& workload, const Box& box) {
    variable.SetSelection({adios_dims(box.offset), adios_dims(box.shape)});
    if (workload.ghost > 0) {
        variable.SetMemorySelection({adios_dims(workload.start()), adios_dims(workload.buffer())});
    }
}

enum class Tuning : std::uint8_t { none, page_cache, direct };

/// A run is one output, with a step for each iteration. So it describes its variables and stores
/// its attributes only once. Columns stay as each rank has them, beside their ids, and whoever
/// wants them in order must sort them.
class Adios2 final : public Method {
public:
    explicit Adios2(Tuning tuning) : tuning_(tuning) {}

    /// It could shuffle and deflate only with Blosc, which conda-forge's build lacks.
    [[nodiscard]] bool supports(const Workload& workload, Phase phase) const override {
        return !workload.compressed && (tuning_ != Tuning::direct || phase == Phase::sync);
    }

    void open(Job& job) override {
        const Workload& workload = job.workload;
        adios2::IO io = declare(adios_.emplace(job.comm), job);
        if (tuning_ == Tuning::direct) {
            io.SetParameter("DirectIO", "On");
        }
        for (const ColumnMap& map : workload.maps) {
            ids_.push_back(io.DefineVariable<std::uint64_t>("ids" + std::to_string(ids_.size()), {},
                                                            {}, {map.ids.size()}));
        }
        for (const std::string& dataset : workload.datasets) {
            const std::size_t length = job.arrays[variables_.size()].size();
            variables_.push_back(
                workload.maps.empty()
                    ? io.DefineVariable<float>(dataset, adios_dims(workload.global))
                    : io.DefineVariable<float>(dataset, {}, {}, {length}));
            for (const std::string& name : workload.attributes) {
                if (job.rank == 0) {
                    io.DefineAttribute(name, attribute_value, dataset);
                }
            }
        }
        engine_ = io.Open(job.directory / "out.bp", adios2::Mode::Write);
    }

    void write(Job& job) override {
        const Workload& workload = job.workload;
        engine_.BeginStep();
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            if (tuning_ != Tuning::none && workload.ghost > 0) {
                // With a selection in memory it would fill a buffer as large as the whole step.
                variables_[index].SetSelection({adios_dims(box.offset), adios_dims(box.shape)});
                engine_.Put(variables_[index], interior(workload, cells, packed_).data());
                engine_.PerformDataWrite();
            } else {
                select(variables_[index], workload, box);
                engine_.Put(variables_[index], cells.data());
            }
        });
        for (std::size_t index = 0; index < workload.map_of.size(); ++index) {
            engine_.Put(variables_[index], job.arrays[index].data());
        }
        for (std::size_t map = 0; map < ids_.size() && job.iteration == 0; ++map) {
            engine_.Put(ids_[map], workload.maps[map].ids.data());
        }
        engine_.EndStep();
    }

    void close() override {
        engine_.Close();
        adios_.reset();
    }

    void read(Job& job) override {
        const Workload& workload = job.workload;
        adios2::ADIOS adios(job.comm);
        adios2::IO io = declare(adios, job);
        adios2::Engine engine = io.Open(job.directory / "out.bp", adios2::Mode::Read);
        for (int step = 0; step < job.iteration; ++step) {
            engine.BeginStep();
            engine.EndStep();
        }
        engine.BeginStep();
        for_each_block(workload, job.arrays, [&](std::size_t index, const Box& box, auto cells) {
            auto variable = io.InquireVariable<float>(workload.datasets[index]);
            select(variable, workload, box);
            engine.Get(variable, cells.data());
        });
        for (std::size_t index = 0; index < workload.map_of.size(); ++index) {
            auto variable = io.InquireVariable<float>(workload.datasets[index]);
            variable.SetBlockSelection(static_cast<std::size_t>(job.rank));
            engine.Get(variable, job.arrays[index].data());
        }
        engine.EndStep();
        engine.Close();
    }

private:
    /// Tuned: a file per rank, written from the caller's arrays unless they are tiny, no pass for
    /// minima and maxima, and no profile.
    adios2::IO declare(adios2::ADIOS& adios, const Job& job) const {
        adios2::IO io = adios.DeclareIO("bench");
        io.SetEngine("BP5");
        if (tuning_ != Tuning::none) {
            io.SetParameters({{"AggregationType", "EveryoneWrites"},
                              {"NumAggregators", std::to_string(job.ranks)},
                              {"MinDeferredSize", "16384"},
                              {"StatsLevel", "0"},
                              {"Profile", "Off"}});
        }
        return io;
    }

    Tuning tuning_;
    std::optional<adios2::ADIOS> adios_;
    adios2::Engine engine_;
    std::vector<adios2::Variable<float>> variables_;
    std::vector<adios2::Variable<std::uint64_t>> ids_;
    std::vector<float> packed_;
};

}  // namespace

std::unique_ptr<Method> make_adios2_default() { return std::make_unique<Adios2>(Tuning::none); }
std::unique_ptr<Method> make_adios2_tuned() { return std::make_unique<Adios2>(Tuning::page_cache); }
std::unique_ptr<Method> make_adios2_direct() { return std::make_unique<Adios2>(Tuning::direct); }

}  // namespace bench
