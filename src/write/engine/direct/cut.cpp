#include "write/engine/direct/cut.hpp"

#include "base/fill.hpp"
#include "base/layout/view.hpp"

namespace cistern::engine::direct {

std::optional<Shape> Cutter::next_edge(Shape origin) const {
    // The new edge of the last axis that gets shorter is the nearest.
    for (std::size_t axis = origin.size(); axis-- > 0; origin[axis] = 0) {
        if (after_[axis] < before_[axis]) {
            origin[axis] = after_[axis] / update_.storage.chunk[axis] * update_.storage.chunk[axis];
            return origin;
        }
    }
    return std::nullopt;
}

Cutter::Effect Cutter::effect_on(const Shape& origin) const {
    Effect effect = Effect::none;
    for (std::size_t axis = 0; axis < origin.size(); ++axis) {
        if (origin[axis] >= after_[axis]) {
            return Effect::dropped;
        }
        if (after_[axis] < std::min(before_[axis], origin[axis] + update_.storage.chunk[axis])) {
            effect = Effect::cleared;
        }
    }
    return effect;
}

codec::Encoded Cutter::clear(const Shape& origin, const codec::ChunkLocation& chunk) {
    if (!file_) {
        file_.emplace(sys::File(path_, sys::File::Mode::read));  // Anew, to see others' writes.
    }
    const Storage& storage = update_.storage;
    const std::span<std::byte> old = old_.get(update_.bytes_of(storage.chunk));
    // The file may end within an unfiltered chunk that has been written only in part.
    const std::span<std::byte> stored = stored_.get(std::max(chunk.size, old.size()));
    std::ranges::fill(
        stored.subspan(file_->get().read_some(chunk.address, stored.first(chunk.size))),
        std::byte{0});
    decoder_.decode(storage.pipeline, {stored.first(chunk.size), chunk.skipped}, old);

    const std::span<std::byte> cleared = stored.first(old.size());
    repeat_fill(storage.fill, cleared);
    const Box kept =
        *layout::intersect({origin, storage.chunk}, {Shape::filled(origin.size(), 0), after_});
    const layout::View view =
        layout::View::dense(storage.chunk, update_.type.size()).part(kept, origin);
    layout::copy(old.data(), view, cleared.data(), view);
    return encoder_.encode(storage.pipeline, cleared);
}

}  // namespace cistern::engine::direct
