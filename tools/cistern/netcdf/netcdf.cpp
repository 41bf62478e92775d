/// \file
/// `cistern netcdf`: copies a run's values into one netCDF-4 file, on all cores.
#include "base/layout/chunk_grid.hpp"
#include "base/layout/view.hpp"
#include "base/threads.hpp"
#include "commands.hpp"
#include "input.hpp"
#include "netcdf/structure.hpp"
#include "pieces.hpp"
#include "terminal.hpp"

#include <atomic>
#include <deque>
#include <numeric>

namespace cistern::program::netcdf {
namespace {

/// One thread's.
struct Buffers {
    std::vector<std::byte> elements;
    std::vector<std::byte> part;
};

/// Copies an array in tasks of bounded size: a tile of one iteration, or several small iterations.
class Copy {
public:
    explicit Copy(const Destination& destination)
        : destination_(destination), values_(destination.array->values) {
        constexpr std::uint64_t cached_bytes = 1 << 20;
        constexpr std::uint64_t chunked_bytes = 16 << 20;  // Rows of chunks make long writes.
        if (values_.shape().elements() == 0) {
            return;
        }
        DatasetInfo info{values_.shape(), values_.type(), destination.array->chunks, {}};
        info.filters.resize(info.chunks.empty() ? 0 : 1);  // It may have some.
        const Shape tile = piece_shape(info, info.chunks.empty() ? cached_bytes : chunked_bytes);
        tiles_ = {values_.shape(), tile};
        if (tiles_.count() == 1) {
            batch_ = std::max<std::size_t>(
                cached_bytes / values_.type().size() / values_.shape().elements(), 1);
        }
        tasks_ = (values_.places().value_or(1) + batch_ - 1) / batch_ * tiles_.count();
    }

    [[nodiscard]] std::uint64_t tasks() const noexcept { return tasks_; }

    void run(std::uint64_t task, Buffers& buffers, const sys::File& file) {
        const std::size_t first = task / tiles_.count() * batch_;
        std::vector<std::size_t> places(std::min(batch_, values_.places().value_or(1) - first));
        std::iota(places.begin(), places.end(), first);
        const Box tile = tiles_.box(task % tiles_.count());
        const std::size_t bytes = places.size() * tile.shape.elements() * values_.type().size();
        buffers.elements.resize(std::max(buffers.elements.size(), bytes));
        const std::span elements = std::span(buffers.elements).first(bytes);
        values_.read(places, tile, elements);

        for (std::size_t i = 0; i < destination_.parts.size(); ++i) {
            const Part& part = destination_.parts[i];
            std::span<const std::byte> rest = part.of(elements, values_.type(), buffers.part);
            if (part.stored.kind() == Type::Kind::string &&
                std::ranges::any_of(rest, [](std::byte byte) { return byte > std::byte{127}; })) {
                is_ascii_ = false;
            }
            const format::Layout& stored = destination_.variables[i]->dataset()->layout;
            const std::uint64_t start = std::get<format::Contiguous>(stored).address +
                                        first * values_.shape().elements() * part.bytes();
            const layout::View view = layout::View::dense(values_.shape(), part.bytes());
            const std::uint64_t run_bytes = view.part(tile).run_bytes();
            if (run_bytes * places.size() == rest.size()) {
                file.write(start + view.part(tile).start_bytes, rest);
                continue;
            }
            for (const Box& run : layout::slabs_of(tile, run_bytes / part.bytes())) {
                file.write(start + view.part(run).start_bytes, rest.first(run_bytes));
                rest = rest.subspan(run_bytes);
            }
        }
    }

    /// With `_Encoding`, readers give characters back as text. But netCDF4 for Python then cuts the
    /// texts at the wrong places, if any character takes several bytes.
    void mark_texts() const {
        for (std::size_t i = 0; is_ascii_ && i < destination_.parts.size(); ++i) {
            if (destination_.parts[i].stored.kind() == Type::Kind::string) {
                destination_.variables[i]->attributes.set({"_Encoding", to_value("utf-8")});
            }
        }
    }

private:
    const Destination& destination_;
    const stack::Values& values_;
    layout::ChunkGrid tiles_;
    std::size_t batch_ = 1;  ///< How many iterations a task has.
    std::uint64_t tasks_ = 0;
    std::atomic<bool> is_ascii_ = true;
};

void copy_values(const std::vector<Destination>& destinations, const sys::File& file) {
    std::deque<Copy> copies;
    std::vector<std::uint64_t> starts{0};  // The number of each one's first task.
    for (const Destination& destination : destinations) {
        starts.push_back(starts.back() + copies.emplace_back(destination).tasks());
    }
    Progress progress("Copying");
    std::vector<Buffers> buffers(default_threads());
    parallel_for(starts.back(), buffers.size(), [&](std::size_t task, std::size_t slot) {
        const auto start = std::prev(std::ranges::upper_bound(starts, task));
        copies[static_cast<std::size_t>(start - starts.begin())].run(task - *start, buffers[slot],
                                                                     file);
        if (slot == 0) {
            progress.show(static_cast<double>(task) / static_cast<double>(starts.back()));
        }
    });
    std::ranges::for_each(copies, &Copy::mark_texts);
}

}  // namespace
}  // namespace cistern::program::netcdf

namespace cistern::program {

Status run(const Netcdf& command) {
    require_extension(command.output, {".nc", ".nc4"});
    const Run input = find_run(command.path);
    if (std::error_code absent; std::filesystem::equivalent(input.name(), command.output, absent)) {
        throw UsageError("the output would replace its own input, " + in_quotes(command.output));
    }
    stack::Request request{.name = input.name(),
                           .group = command.group,
                           .only = command.names,
                           .dropped = command.excluded,
                           .form = stack::Form::netcdf};
    Status status = Status::success;
    if (!command.iterations.empty()) {
        request.iterations = command.iterations;
    } else if (const std::vector<Snapshot> all = input.snapshots(); all.front().iteration) {
        request.iterations.emplace();
        status = for_each_readable(all, [&](std::size_t index) {
            static_cast<void>(all[index].open());
            request.iterations->push_back(*all[index].iteration);
        });
    }
    const stack::Stack stack = stack::open(request);
    Remarks remarks;
    for (const std::string& remark : stack.remarks) {
        remarks.add(remark);
    }

    NewFile output(command.output);
    const std::vector<netcdf::Destination> destinations = netcdf::lay_out(stack, output, remarks);
    output.allocate();
    netcdf::copy_values(destinations, output.file());
    output.save();
    return std::max(status, remarks.print());
}

}  // namespace cistern::program
