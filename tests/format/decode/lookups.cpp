#include "format/decode/attribute.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/dump.hpp"
#include "format/decode/group.hpp"

#include <algorithm>
#include <random>

namespace test {
namespace {

using namespace cistern;

/// `find` gives what is listed, and nothing for a name that lies between those.
template <class List, class Name, class Find>
bool names_agree(const List& list, const Name& name_of, const Find& find) {
    return !find("\x01") && !find("\xff") && std::ranges::all_of(list, [&](const auto& listed) {
        const std::string name(std::invoke(name_of, listed));
        const auto found = find(name);
        return found && std::invoke(name_of, *found) == name && !find(name + '\x01');
    });
}

bool chunks_agree(const decode::File& file, const decode::Dataset& dataset) {
    using Found = std::vector<std::pair<Shape, std::uint64_t>>;
    const decode::ChunkIndex index(file, dataset);
    const Shape& shape = dataset.space.shape;
    const Shape& chunk = std::get<decode::Chunked>(dataset.layout).shape;
    const auto chunks_in = [&](const Box& box) {
        Found found;
        index.for_each(box, [&](const Shape& offset, const codec::ChunkLocation& at) {
            found.emplace_back(offset, at.address);
        });
        return found;
    };
    const Found all = chunks_in({Shape::filled(shape.size(), 0), shape});

    std::mt19937_64 random(all.size());
    for (int trial = 0; trial < 24; ++trial) {
        Box box{shape, shape};  // It may pass the dataset's edge.
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            box.offset[axis] = random() % std::max<std::uint64_t>(shape[axis], 1);
            box.shape[axis] = 1 + random() % (random() % 2 == 0 ? 3 : shape[axis] + 1);
        }
        Found expected = all;
        std::erase_if(expected, [&](const auto& one) {
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                if (one.first[axis] >= box.offset[axis] + box.shape[axis] ||
                    one.first[axis] + chunk[axis] <= box.offset[axis]) {
                    return true;
                }
            }
            return false;
        });
        if (chunks_in(box) != expected) {
            return false;
        }
    }
    return std::ranges::all_of(all, [&](const auto& one) {
        return index.find(one.first).value_or(codec::ChunkLocation()).address == one.second;
    });
}

}  // namespace

bool lookups_agree(const decode::Object& object) {
    if (object.kind() == decode::Object::Kind::dataset) {
        const decode::Dataset dataset = read_dataset(object);
        if (std::holds_alternative<decode::Chunked>(dataset.layout) &&
            !chunks_agree(object.file(), dataset)) {
            return false;
        }
    }
    const decode::Group group(object);
    return names_agree(group.links(), &decode::Link::name,
                       [&](std::string_view name) { return group.find(name); }) &&
           names_agree(attributes_of(object), &decode::Attribute::name,
                       [&](std::string_view name) { return find_attribute(object, name); });
}

}  // namespace test
