#include "read/mappings.hpp"

#include "base/failure.hpp"
#include "base/layout/view.hpp"
#include "base/message.hpp"
#include "read/tree.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::reader {
namespace {

/// Counts the virtual datasets that this thread is reading through. They may form a cycle, or lead
/// to one source by a number of ways that doubles with each level.
class Nesting {
public:
    Nesting() {
        constexpr int most_levels = 16;
        constexpr int most_uses = 1 << 20;
        uses_ = depth_ == 0 ? 0 : uses_ + 1;
        if (depth_ == most_levels || uses_ == most_uses) {
            throw UnsupportedError(concat("virtual datasets are nested more than ", most_levels,
                                          " deep, or in more than ", most_uses, " ways"));
        }
        ++depth_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

private:
    static inline thread_local int depth_ = 0;
    static inline thread_local int uses_ = 0;  ///< Below the outermost.
};

/// Replaces `%%` by `%`, and `%b` by the number of a block.
std::string expand(std::string_view pattern, std::uint64_t block) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool is_escape = pattern[at] == '%';
        at += is_escape ? 1U : 0U;
        if (is_escape && pattern.substr(at, 1) == "b") {
            name += std::to_string(block);
        } else {
            name += pattern.substr(at, 1);
        }
    }
    return name;
}

/// \throws NotFoundError
std::shared_ptr<const Dataset> find_source(const File& parent, const std::string& file_name,
                                           const std::string& name) {
    const File* const file = file_name == "." ? &parent : parent.set().named(parent, file_name);
    if (file == nullptr) {
        throw NotFoundError("there is no such file");
    }
    try {
        return file->tree().dataset(name);
    } catch (const UsageError& error) {
        throw NotFoundError(error.what());  // The name is the file's, not the caller's.
    }
}

/// Nothing if it is missing.
std::optional<Shape> shape_of_source(const File& file, const decode::Mapping& stored,
                                     std::uint64_t block) {
    const Nesting nesting;
    try {
        return find_source(file, expand(stored.file, block), expand(stored.dataset, block))
            ->shape();
    } catch (const NotFoundError&) {
        return std::nullopt;
    }
}

/// Of an unlimited selection, the blocks from this one on.
decode::Selection from_block(decode::Selection selection, std::size_t axis, std::uint64_t block) {
    const decode::Structure structure{"mapping", format::no_address};
    selection.start[axis] =
        structure.sum(selection.start[axis], structure.product(block, selection.stride[axis]));
    return selection;
}

}  // namespace

Selection Mapping::selection_in(const Dataset& found) const {
    const std::size_t axes =
        source.boxes.empty() ? source.start.size() : source.boxes[0].shape.size();
    if (axes == 0 || axes == found.shape().size()) {
        Selection selection(source, found.shape(), places);
        if (selection.elements() == target.elements() &&
            layout::fits(selection.bounds(), found.shape())) {
            return selection;
        }
    }
    throw FormatError(concat("its shape ", found.shape(), " does not hold the ",
                             target.bounds().shape, " elements that are mapped from it"));
}

Mappings::Mappings(const File& file, const decode::Virtual& layout, Shape shape)
    : shape_(std::move(shape)), targets_(shape_.size()) {
    const std::vector<decode::Mapping> all = decode::read_mappings(file, layout);
    std::vector<std::pair<const decode::Mapping*, std::uint64_t>> missing;
    std::set<std::size_t> growing;
    for (const decode::Mapping& stored : all) {
        const std::optional<std::size_t> axis = unlimited_axis(stored.target);
        if (!axis || stored.target.start.size() != shape_.size()) {
            add(stored, 0, stored.target, 0);
            continue;
        }
        growing.insert(*axis);
        if (const std::optional<std::uint64_t> block = add_unlimited(file, stored, *axis)) {
            missing.emplace_back(&stored, *block);
        }
    }
    for (const std::size_t axis : growing) {
        shape_[axis] = 0;
        for (const Mapping& mapping : mappings_) {
            const Box& bounds = mapping.target.bounds();
            shape_[axis] = std::max(shape_[axis], bounds.offset[axis] + bounds.shape[axis]);
        }
    }
    // What a missing source would have filled is an error to read, and not the fill value.
    for (const auto& [stored, block] : missing) {
        const std::size_t axis = unlimited_axis(stored->target).value();
        const decode::Selection rest = from_block(stored->target, axis, block);
        add(*stored, block, rest, places_below(rest, axis, shape_[axis]));
    }

    if (shape_.empty() || mappings_.size() <= 1) {
        are_disjoint_ = mappings_.size() <= 1;
        return;
    }
    for (const Mapping& mapping : mappings_) {
        targets_.push_back(0, mapping.target.bounds().offset, mapping.target.bounds().shape);
    }
    index_.emplace(targets_);
    are_disjoint_ = std::ranges::all_of(mappings_, [&](const Mapping& mapping) {
        return meeting(mapping.target.bounds()).size() == 1;
    });
}

void Mappings::add(const decode::Mapping& stored, std::uint64_t block,
                   const decode::Selection& target, std::uint64_t places) {
    if (Selection selection(target, shape_, places); selection.elements() > 0) {
        mappings_.push_back({expand(stored.file, block), expand(stored.dataset, block),
                             std::move(selection), stored.source, places});
    }
}

std::optional<std::uint64_t> Mappings::add_unlimited(const File& file,
                                                     const decode::Mapping& stored,
                                                     std::size_t axis) {
    if (const std::optional<std::size_t> source_axis = unlimited_axis(stored.source)) {
        const std::optional<Shape> source = shape_of_source(file, stored, 0);
        if (!source || *source_axis >= source->size()) {
            return 0;
        }
        add(stored, 0, stored.target,
            places_below(stored.source, *source_axis, (*source)[*source_axis]));
        return std::nullopt;
    }
    const bool is_pattern = expand(stored.file, 0) != expand(stored.file, 1) ||
                            expand(stored.dataset, 0) != expand(stored.dataset, 1);
    decode::Structure{"mapping", format::no_address}.require(
        is_pattern && stored.target.block[axis] != decode::unlimited,
        "has an unlimited target, but a limited source");
    std::uint64_t block = 0;
    for (; shape_of_source(file, stored, block); ++block) {
        add(stored, block, from_block(stored.target, axis, block), stored.target.block[axis]);
    }
    return block;
}

std::vector<const Mapping*> Mappings::meeting(const Box& box) const {
    std::vector<const Mapping*> found;
    if (!index_) {
        for (const Mapping& mapping : mappings_) {
            if (box.shape.empty() || layout::intersect(mapping.target.bounds(), box)) {
                found.push_back(&mapping);
            }
        }
    } else if (box.shape.elements() > 0) {
        std::vector<std::size_t> numbers;
        index_->find(box.offset, box.shape, numbers);
        std::ranges::transform(numbers, std::back_inserter(found),
                               [&](std::size_t at) { return &mappings_[at]; });
    }
    return found;
}

void with_source(const File& file, const Mapping& mapping,
                 const std::function<void(const Dataset&)>& work) {
    const Nesting nesting;
    const auto source = [&] { return concat(quote(mapping.dataset), " in ", quote(mapping.file)); };
    try {
        const std::shared_ptr<const Dataset> found =
            find_source(file, mapping.file, mapping.dataset);
        found->file().disk().check_lately_unchanged();
        work(*found);
    } catch (const NotFoundError& error) {
        throw FormatError(
            concat("the source ", source(), " of this virtual dataset is missing: ", error.what()));
    } catch (const Error&) {
        if (mapping.file == ".") {
            throw;
        }
        Failure::current().in("its source " + source()).raise();
    }
}

}  // namespace cistern::reader
