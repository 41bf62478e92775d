/// \file
/// What one rank has asked for since the last round.
#pragma once

#include "layout/record.hpp"

#include <cistern/data.hpp>

namespace cistern::collector {

struct QueuedBlock {
    Payload payload;
    layout::View memory;
};

/// Every member is local, and throws what is wrong with its arguments, naming the dataset.
class Queue {
public:
    /// Returns the dataset's name in its one spelling.
    const std::string& put(std::string_view name, Payload data, const Block& block,
                           const DatasetOptions& options);
    void declare(std::string_view name, const Type& type, const Shape& shape,
                 const DatasetOptions& options);
    void resize(std::string_view name, const Shape& shape);
    void remove(std::string path);

    /// Names the call that this rank is in; see `layout::Record::focus`.
    void focus_on(std::string call, std::uint64_t tally = 0);

    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_; }
    [[nodiscard]] bool has_borrowed() const noexcept { return has_borrowed_; }
    [[nodiscard]] const layout::Record& record() const noexcept { return record_; }

    /// A dataset's blocks that have elements, in call order.
    [[nodiscard]] std::vector<QueuedBlock> take_blocks(const std::string& name);

private:
    using Entry = std::pair<const std::string, layout::Record::Entry>;

    /// Merges a wish into the dataset's entry.
    Entry& add(std::string_view name, const layout::Wish& wish);

    layout::Record record_;
    std::map<std::string, std::vector<QueuedBlock>> blocks_;
    std::uint64_t bytes_ = 0;
    bool has_borrowed_ = false;
};

}  // namespace cistern::collector
