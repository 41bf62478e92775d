/// \file
/// Writing one iteration.
#pragma once

#include <cistern/block.hpp>
#include <cistern/data.hpp>
#include <cistern/dataset_options.hpp>
#include <cistern/engine.hpp>

#include <functional>
#include <memory>
#include <string_view>

namespace cistern {

namespace collector {
class Iteration;
}

/// The time that the ranks spent in one phase of an iteration.
struct PhaseTime {
    double seconds = 0;          ///< On this rank.
    double slowest_seconds = 0;  ///< On the rank that took longest.
    int slowest_rank = 0;
};

/// Where an iteration's bytes and time went.
struct WriteStats {
    Engine engine = Engine::automatic;  ///< The engine that ran.
    std::uint64_t bytes_in = 0;         ///< Given by all ranks.
    std::uint64_t bytes_stored = 0;     ///< The same data in the file, without metadata.
    std::uint64_t rounds = 0;
    PhaseTime wait;      ///< Waiting for other ranks to arrive.
    PhaseTime plan;      ///< Gathering extents and laying them out.
    PhaseTime compress;  ///< Assembling and encoding filtered chunks.
    PhaseTime metadata;  ///< Creating HDF5 objects and allocating space.
    PhaseTime write;     ///< Moving bytes to the file.
    PhaseTime publish;   ///< Closing, syncing and renaming.
};

/// One number from each rank, summed up; see `Writer::tally`.
struct Tally {
    std::uint64_t before = 0;   ///< The sum over lower ranks.
    std::uint64_t total = 0;    ///< The sum over all ranks.
    std::uint64_t largest = 0;  ///< The largest of any rank.
};

/// An iteration in the making, from `ParallelDataCollector::begin`.
///
/// Datasets match by name: a rank may reorder or leave out `put`s, and may go to `commit` early.
/// Local calls do not throw for bad arguments; the next collective call does, on every rank. Any
/// error fails the iteration on all ranks, and every later call on this object throws at once.
class Writer {
public:
    /// For the library's own use.
    explicit Writer(std::shared_ptr<collector::Iteration> iteration) noexcept;

    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    Writer(Writer&& other) noexcept = default;
    Writer& operator=(Writer&& other) noexcept;

    /// Local, and never waits. Without a commit it abandons the iteration, and the other ranks
    /// get a `PeerError` from their current or next round.
    ~Writer();

    /// Collective. Borrows, puts and flushes: nothing is copied, and `data` is free on return.
    /// A rank with nothing to give passes an empty range.
    template <Data T>
    void write(std::string_view name, const T& data, const Block& block = joined(),
               const DatasetOptions& options = {}) {
        write_payload(name, borrow(data), block, options);
    }

    /// Local. Queues a block, from `borrow(data)` or `copy(data)`.
    void put(std::string_view name, Payload data, const Block& block = joined(),
             const DatasetOptions& options = {});

    /// Local. Queues a block and takes over its container, without a copy.
    template <class T>
        requires(!std::is_reference_v<T> && OwningData<T>)
    void put(std::string_view name, T&& data, const Block& block = joined(),
             const DatasetOptions& options = {}) {
        const auto take = [&] {
            const auto owner = std::make_shared<const T>(std::forward<T>(data));
            Payload payload = borrow(*owner);
            if (!payload.owner) {
                payload.owner = owner;
            }
            return payload;
        };
        put(name, detail::payload_or_error(take), block, options);
    }

    /// Local. Sets an attribute of a dataset, a group, or the iteration (`""`). One rank is
    /// enough; ranks that set the same one must agree. The path resolves at commit, and one that
    /// names nothing becomes a group.
    template <AttributeValue T>
    void set_attribute(std::string_view path, std::string_view name, const T& value) {
        make_attribute(path, name, [&] { return to_value(value); });
    }

    /// Local. Sets an attribute of the file's root group.
    template <AttributeValue T>
    void set_file_attribute(std::string_view name, const T& value) {
        make_attribute(std::nullopt, name, [&] { return to_value(value); });
    }

    /// Local. States the iteration's physical time, as its attributes `time` and `time_units`.
    /// The units are optional, and spelt as in the CF conventions: "s", "days since 2000-01-01".
    /// One rank is enough; ranks that state it must agree.
    void set_time(double time, std::string_view units = {});

    /// Local. A dataset without blocks, which reads as zeros until blocks are placed in it.
    template <Element T>
    void declare(std::string_view name, const Shape& shape, const DatasetOptions& options = {}) {
        const Payload none = borrow(std::span<const T>());  // `type_of` may throw.
        if (none.error) {
            put(name, none);
        } else {
            declare(name, none.buffer.type, shape, options);
        }
    }
    void declare(std::string_view name, const Type& type, const Shape& shape,
                 const DatasetOptions& options = {});

    /// Local. Grows or cuts a resizable dataset, before the next round writes its blocks. Of
    /// several calls before one round, the last counts.
    void resize(std::string_view name, const Shape& shape);

    /// Local. Unlinks a dataset or a group, before the next round writes its blocks. One that is
    /// missing is a `NotFoundError`.
    void remove(std::string_view path);
    /// Local. The same, but one that is missing is no error.
    void remove_if_present(std::string_view path);

    /// Local. Links to the dataset or group that an earlier iteration has at `path`, in place of
    /// writing it again. One rank is enough. The commit looks it up, and one that is missing is a
    /// `NotFoundError`. While the link exists, the original cannot be changed or removed.
    void reuse(std::string_view path, std::uint64_t iteration);

    /// Local. Removes an attribute at commit. One that is missing is a `NotFoundError`.
    void remove_attribute(std::string_view path, std::string_view name);
    void remove_file_attribute(std::string_view name);

    /// Local. Makes the next round throw a `UsageError` with this text on every rank. For code
    /// that checks its arguments on top of a `Writer`, and must not throw on one rank alone.
    void reject(std::string_view reason);

    /// Collective. A flush that also sums up one number from each rank, as needed to make local
    /// indices global. Ranks give the same `name`; one that is already in `commit` counts as 0.
    [[nodiscard]] Tally tally(std::string_view name, std::uint64_t value);

    /// Collective. One round: agrees on, lays out and writes all that is queued.
    void flush();

    /// Collective. Flushes, serves the other ranks' rounds until all have arrived, and publishes.
    void commit();

    /// Collective. As `commit`, but returns while a thread is still writing the bytes. The
    /// collector's next collective call, such as `wait`, publishes the file or raises the failure.
    void commit_async();

    /// Local, and never waits. Gives up the iteration as the destructor would, but without a
    /// warning. After a commit or a failure it does nothing.
    void abandon() noexcept;

    /// Local. This rank's figures so far; once the iteration is published, those of all ranks.
    [[nodiscard]] WriteStats stats() const;

    /// Local. The iteration's number.
    [[nodiscard]] std::uint64_t id() const;

    /// Local. The name of the series' files without their directory, with `%T` or `%06T` for the
    /// iteration. The one-file form has no such mark.
    [[nodiscard]] std::string file_pattern() const;

    /// For the library's own use.
    [[nodiscard]] collector::Iteration& iteration() const;

private:
    void write_payload(std::string_view name, Payload data, const Block& block,
                       const DatasetOptions& options);
    /// Sets an attribute to what `make` returns. The next round raises what it throws.
    void make_attribute(std::optional<std::string_view> path, std::string_view name,
                        const std::function<Value()>& make);
    void set_value(std::optional<std::string_view> path, std::string_view name,
                   std::optional<Value> value);

    std::shared_ptr<collector::Iteration> iteration_;
};

namespace detail {

/// Whether all iterations of the writer's series lie in one file.
[[nodiscard]] bool is_one_file(const Writer& writer);

}  // namespace detail

}  // namespace cistern
