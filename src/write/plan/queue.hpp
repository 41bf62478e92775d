/// \file
/// What one rank has asked for since the last round.
#pragma once

#include "base/layout/row_array.hpp"
#include "write/plan/requests.hpp"

#include <cistern/data.hpp>

namespace cistern::plan {

/// An indexed block, whose rows have yet to be sent to their owners.
struct QueuedRows {
    Payload data;
    layout::IndexedBlock block;
    DatasetOptions options = {};
};

/// Every member is local, and throws what is wrong with its arguments, naming the dataset.
class Queue {
public:
    Queue() = default;
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    Queue(Queue&&) = default;
    Queue& operator=(Queue&&) = default;
    ~Queue() = default;

    /// Returns the dataset's name in its one spelling.
    const std::string& put(std::string_view name, Payload data, const Block& block,
                           const DatasetOptions& options);
    void declare(std::string_view name, const Type& type, const Shape& shape,
                 const DatasetOptions& options);
    void resize(std::string_view name, const Shape& shape);
    void remove(std::string path, bool must_exist = true);
    void reuse(std::string_view path, std::uint64_t iteration);

    /// Names the call that this rank is in; see `Requests::call`.
    void name_call(std::string call, std::uint64_t tally = 0);

    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_ + indexed_bytes_; }
    [[nodiscard]] std::uint64_t tally() const noexcept { return tally_; }
    [[nodiscard]] bool has_borrowed() const noexcept { return has_borrowed_; }
    [[nodiscard]] const Requests& requests() const noexcept { return requests_; }

    /// Takes a dataset out of the queue, and returns its blocks that have elements, in call order.
    [[nodiscard]] std::vector<QueuedBlock> take_blocks(const std::string& name);

    /// The indexed blocks of each dataset, in call order. They are no longer queued then.
    [[nodiscard]] std::map<std::string, std::vector<QueuedRows>> take_indexed();
    [[nodiscard]] bool has_indexed() const noexcept { return !indexed_.empty(); }

private:
    using Datasets = decltype(Requests::datasets);

    /// The spec of a call that gives just these, checked. Calls that give the same share one.
    SharedSpec spec_for(const Type& type, const DatasetOptions& options);
    /// Merges a spec into the dataset's entry.
    Datasets::value_type& add(std::string_view name, const SharedSpec& spec);
    const std::string& put_indexed(std::string_view name, Payload data, const Block& block,
                                   const DatasetOptions& options);

    Requests requests_;
    /// A call tends to name this dataset again, or the one after it.
    std::optional<Datasets::iterator> last_named_;
    std::vector<SharedSpec> recent_specs_;
    std::map<std::string, std::vector<QueuedRows>> indexed_;
    std::uint64_t indexed_bytes_ = 0;
    std::uint64_t tally_ = 0;
    std::uint64_t bytes_ = 0;
    bool has_borrowed_ = false;
};

}  // namespace cistern::plan
