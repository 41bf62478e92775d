#include "whole/scale/program.hpp"

#include "base/message.hpp"
#include "whole/scale/choices.hpp"

namespace test {
namespace {

using namespace cistern;

/// Chooses the calls of one job, and applies them to the model as it goes.
class JobMaker {
public:
    JobMaker(Dice& dice, Job& job, ModelIteration& model, bool uses_plugins)
        : dice_(dice), job_(job), model_(model), uses_plugins_(uses_plugins) {}

    void make() {
        for (std::uint64_t left = 1 + dice_.below(6); left-- > 0;) {
            make_round();
            if (left > 0 || dice_.one_in(4)) {
                add(Call::every_rank, "flush", [](Writer& step, bool) { step.flush(); });
            }
        }
        remove_an_attribute();
        for (const auto& [owner, values] : new_attributes_) {
            for (const auto& [name, value] : values) {
                model_.attributes[owner][name] = value;
            }
        }
        for (auto& [name, dataset] : model_.datasets) {
            dataset.commit();
        }
    }

private:
    /// What only a dataset's first round passes on.
    using Settings = std::optional<DatasetOptions>;

    static DatasetOptions options_for(const Settings& settings, bool may_compress) {
        DatasetOptions options = settings.value_or(DatasetOptions());
        if (!may_compress) {
            options.compression.reset();
        }
        return options;
    }

    int any_rank() { return static_cast<int>(dice_.below(size() + 1)) - 1; }

    void add(int rank, std::string text, std::function<void(Writer&, bool)> make) {
        job_.calls.push_back({rank, std::move(text), std::move(make)});
    }

    void make_round() {
        const Names names{"a", "b", "g/c", "g/d"};
        if (const auto path = dice_.pick<std::string>({"a", "b", "g/c", "g"});
            dice_.one_in(3) && exists(path)) {
            add(any_rank(), "remove " + path, [path](Writer& step, bool) { step.remove(path); });
            erase_within(model_.datasets, path);
            erase_within(model_.attributes, path);
            erase_within(new_attributes_, path);
            model_.groups.erase(path);
        }
        for (const std::string& name : names) {
            if (dice_.one_in(2)) {
                touch(name);
            }
        }
        if (const auto path = dice_.pick<std::string>({"", "a", "g", "g/c"}); exists(path)) {
            // More than eight attributes of one object are stored in another way.
            for (std::uint64_t left = dice_.one_in(8) ? 12 : 1; left > 0; --left) {
                set_attribute(path, concat("n", dice_.below(20)));
            }
        }
    }

    [[nodiscard]] bool exists(const std::string& path) const {
        return path.empty() || model_.groups.contains(path) || model_.datasets.contains(path);
    }

    void set_attribute(const std::string& path, const std::string& name) {
        const auto value = static_cast<std::int64_t>(dice_.below(1000));
        if (new_attributes_[path].try_emplace(name, value).second) {
            add(any_rank(), concat("set ", path, '@', name),
                [=](Writer& step, bool) { step.set_attribute(path, name, value); });
        }
    }

    void remove_an_attribute() {
        for (auto& [owner, values] : model_.attributes) {
            if (values.empty() || new_attributes_.contains(owner) || dice_.one_in(2)) {
                continue;
            }
            const std::string name = values.extract(values.begin()).key();
            add(any_rank(), concat("unset ", owner, '@', name),
                [path = owner, name](Writer& step, bool) { step.remove_attribute(path, name); });
        }
    }

    void touch(const std::string& name) {
        const auto found = model_.datasets.find(name);
        if (found == model_.datasets.end()) {
            return create(name);
        }
        ModelDataset& dataset = found->second;
        const bool resizes = dataset.is_resizable && dice_.one_in(2);
        if (job_.access == Access::append && dataset.is_inherited && !resizes) {
            model_.datasets.erase(found);
            model_.attributes.erase(name);
            return create(name);
        }
        if (dataset.is_filtered && !job_.may_filter) {
            return;
        }
        dataset.is_inherited = false;
        if (resizes) {
            resize(name, dataset);
        }
        if (!resizes || dice_.one_in(2)) {
            write(name, dataset, std::nullopt);
        }
    }

    DatasetOptions random_options(const Shape& shape) {
        DatasetOptions options{random_chunks(dice_, shape), {}, !dice_.one_in(3)};
        if (job_.may_filter && !dice_.one_in(3)) {
            options.compression =
                uses_plugins_ ? dice_.pick<Compression>({Compression::zstd(), Compression::lz4()})
                              : Compression::gzip(dice_.pick<int>({1, 6}));
        }
        return !job_.checksum && dice_.one_in(8) ? DatasetOptions{Chunks::none()} : options;
    }

    void create(const std::string& name) {
        const auto type =
            dice_.pick<Type>({type_of<std::uint8_t>(), type_of<std::uint8_t>(),
                              type_of<std::int16_t>(), type_of<float>(), type_of<std::uint64_t>()});
        const Shape shape = dice_.one_in(12)
                                ? Shape()
                                : random_shape(dice_, dice_.pick<std::size_t>({1, 1, 2, 2, 3}));
        const DatasetOptions options = shape.empty() ? DatasetOptions() : random_options(shape);
        ModelDataset& dataset = model_.datasets.try_emplace(name, type, shape).first->second;
        dataset.is_resizable = options.resizable == true;
        dataset.is_filtered = options.compression || job_.checksum;
        if (name.starts_with("g/")) {
            model_.groups.insert("g");
        }
        if (!shape.empty() && dice_.one_in(3)) {
            declare(name, dataset, options);
            if (dataset.is_resizable && dice_.one_in(3)) {
                resize(name, dataset);
            }
            if (dice_.one_in(2)) {
                write(name, dataset, options);
            }
        } else if (!shape.empty() && dice_.one_in(3)) {
            join(name, dataset, dataset.whole(), options);
        } else {
            place(name, dataset, options);
        }
    }

    void declare(const std::string& name, ModelDataset& dataset, const Settings& settings) {
        dataset.is_declared = true;
        add(any_rank(),
            concat("declare ", name, ' ', dataset.value.shape, describe(dataset, settings)),
            [=, type = dataset.value.type, shape = dataset.value.shape](Writer& step,
                                                                        bool may_compress) {
                step.declare(name, type, shape, options_for(settings, may_compress));
            });
    }

    void resize(const std::string& name, ModelDataset& dataset) {
        const Shape shape = nearby_shape(dice_, dataset.value.shape);
        dataset.resize(shape);
        add(any_rank(), concat("resize ", name, ' ', shape),
            [=](Writer& step, bool) { step.resize(name, shape); });
    }

    /// Gives blocks to a dataset that has a shape.
    void write(const std::string& name, ModelDataset& dataset, const Settings& settings) {
        Box box = dataset.whole();
        if (dataset.is_resizable && dice_.one_in(2)) {
            Shape grown = box.shape;
            box.offset[0] = box.shape[0];
            box.shape[0] = dice_.below(box.shape[0] / 2 + 4);
            grown[0] += box.shape[0];
            dataset.resize(grown);
            join(name, dataset, box, settings);
        } else if (!dataset.is_resizable && dataset.is_declared && is_blank(dataset) &&
                   dice_.one_in(3)) {
            join(name, dataset, box, settings);
        } else {
            place(name, dataset, settings);
        }
    }

    static bool is_blank(const ModelDataset& dataset) {
        return !dataset.is_sized && dataset.is_free(dataset.whole());
    }

    void join(const std::string& name, ModelDataset& dataset, const Box& box,
              const Settings& settings) {
        dataset.is_sized = true;
        for (const Share& slab : random_slabs(dice_, box)) {
            put(name, dataset, slab, joined(slab.box.shape), "joined", settings);
        }
    }

    void place(const std::string& name, ModelDataset& dataset, const Settings& settings) {
        const Shape shape = dataset.value.shape;
        if (shape.empty()) {
            if (is_blank(dataset)) {
                put(name, dataset, {any_rank(), {}}, scalar(), "scalar", settings);
            }
        } else if (is_blank(dataset) && dice_.one_in(3)) {
            dataset.is_sized = true;
            const Shape grid = random_grid(dice_, shape.size());
            for (const Share& tile : random_tiles(dice_, shape, grid)) {
                put(name, dataset, tile, tiled(grid, tile.box.shape), "tiled", settings);
            }
        } else {
            for (const Share& share : random_boxes(dice_, dataset.whole())) {
                if (dataset.is_free(share.box)) {
                    put(name, dataset, share, placed(shape, share.box.offset, share.box.shape),
                        "placed", settings);
                }
            }
        }
    }

    void put(const std::string& name, ModelDataset& dataset, const Share& share, const Block& block,
             const char* placement, const Settings& settings) {
        const Type type = dataset.value.type;
        const std::size_t count = share.box.shape.elements();
        const Bytes bytes = random_bytes(dice_, type, count);
        dataset.write(share.box, bytes);
        add(share.rank,
            concat("put ", name, ' ', placement, ' ', share.box, describe(dataset, settings)),
            [=](Writer& step, bool may_compress) {
                step.put(name, copy(Buffer{type, bytes.data(), count}), block,
                         options_for(settings, may_compress));
            });
    }

    static std::string describe(const ModelDataset& dataset, const Settings& settings) {
        if (!settings) {
            return {};
        }
        return concat(
            " of ", dataset.value.type, ", chunks ", settings->chunks.value_or(Chunks()).shape,
            settings->compression ? ", compressed" : "", dataset.is_resizable ? ", resizable" : "");
    }

    Dice& dice_;
    Job& job_;
    ModelIteration& model_;
    bool uses_plugins_;
    ModelAttributes new_attributes_;  ///< They find their owners at the commit.
};

}  // namespace

std::string Program::text() const {
    const Names accesses{"create", "append", "read_write"};
    const Names ends{"commit", "commit_async", "abandon"};
    std::string lines = is_one_file ? "one file\n" : "a file per iteration\n";
    for (const Job& job : jobs) {
        lines += concat(accesses[static_cast<std::size_t>(job.access)], ' ', job.id,
                        job.engine == Engine::mpio ? ", mpio's turn" : "",
                        job.may_filter ? ", filters" : "", job.checksum ? ", checksum" : "",
                        job.collective ? ", collective\n" : "\n");
        for (const Call& call : job.calls) {
            lines += concat("  ", call.rank == Call::every_rank ? "all" : std::to_string(call.rank),
                            ": ", call.text, '\n');
        }
        lines += concat("  ", ends[static_cast<std::size_t>(job.end)], '\n');
    }
    return lines;
}

Program random_program(unsigned seed, bool uses_plugins) {
    Dice dice(seed);
    Program program{dice.one_in(2), std::vector<Job>(1 + dice.below(4))};
    ModelSeries series;
    for (Job& job : program.jobs) {
        job.id = dice.one_in(5) ? 20 : 10;
        job.access = dice.pick<Access>({Access::create, Access::append, Access::read_write,
                                        Access::read_write, Access::read_write});
        job.engine = dice.pick<Engine>({Engine::direct, Engine::mpio});
        job.may_filter = !dice.one_in(3);
        job.checksum = job.may_filter && dice.one_in(3);
        job.collective = dice.one_in(4);
        job.end = dice.one_in(4) ? Job::End::commit_async : Job::End::commit;

        const bool changes = job.access != Access::create && series.contains(job.id);
        ModelIteration iteration = changes ? series.at(job.id) : ModelIteration();
        JobMaker(dice, job, iteration, uses_plugins).make();
        if (dice.one_in(8) && !series.empty()) {
            job.end = Job::End::abandon;
        } else {
            series[job.id] = std::move(iteration);
        }
        job.outcome = series;
    }
    return program;
}

}  // namespace test
