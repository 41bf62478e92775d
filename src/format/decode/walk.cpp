#include "format/decode/walk.hpp"

#include "format/decode/attribute.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/group.hpp"
#include "format/decode/recorded_chunks.hpp"

#include <unordered_set>

namespace cistern::format::decode {

void for_each_stored(const File& file, const Dataset& dataset, const StorageVisitor& visit) {
    const Shape& shape = dataset.space.shape;
    if (const auto* const chunked = std::get_if<Chunked>(&dataset.layout)) {
        ChunkIndex(file, dataset).for_each([&](const Shape& offset, const auto& chunk) {
            Box box{offset, chunked->shape};
            for (std::size_t axis = 0; axis < offset.size(); ++axis) {
                box.shape[axis] = std::min(box.shape[axis], shape[axis] - offset[axis]);
            }
            visit(box, {chunk.address, chunk.size});
        });
    } else if (const auto* const contiguous = std::get_if<Contiguous>(&dataset.layout);
               contiguous != nullptr && contiguous->position && dataset.space.elements > 0) {
        visit({Shape::filled(shape.size(), 0), shape},
              {*contiguous->position, dataset.space.elements * dataset.type.size});
    }
}

std::vector<std::uint64_t> load_structures(const Object& object, const StorageVisitor& visit) {
    static_cast<void>(attributes_of(object));
    for (const Message kind : {Message::link, Message::attribute}) {
        if (const std::optional<DenseStorage> dense = DenseStorage::of(object, kind)) {
            dense->heap().load_free_space();
        }
    }
    if (object.kind() == Object::Kind::dataset) {
        const Dataset dataset = read_dataset(object);
        if (const auto* const layout = std::get_if<Virtual>(&dataset.layout)) {
            if (layout->mappings.collection != no_address) {  // It may map nothing.
                static_cast<void>(global_heap_object(object.file(), layout->mappings));
            }
        } else if (std::holds_alternative<Chunked>(dataset.layout)) {
            static_cast<void>(check_recorded_chunks(object, dataset));
        }
        for_each_stored(object.file(), dataset, visit);
    }
    std::vector<std::uint64_t> members;
    for (const Link& link : Group(object).links()) {
        if (link.kind == Link::Kind::hard) {
            members.push_back(link.address);
        }
    }
    return members;
}

void for_each_below(
    std::uint64_t top,
    const std::function<std::vector<std::uint64_t>(std::uint64_t address, unsigned depth)>& visit) {
    std::unordered_set<std::uint64_t> seen{top};
    for (std::vector<std::pair<std::uint64_t, unsigned>> waiting{{top, 0}}; !waiting.empty();) {
        const auto [address, depth] = waiting.back();
        waiting.pop_back();
        for (const std::uint64_t member : visit(address, depth)) {
            if (seen.insert(member).second) {
                waiting.emplace_back(member, depth + 1);
            }
        }
    }
}

}  // namespace cistern::format::decode
