#include "base/codec/pipeline.hpp"
#include "format/sample.hpp"

#include <numeric>

namespace test {
namespace {

using namespace cistern;

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Sample make(std::size_t chunked_datasets) {
        add_attributes(*sample_.model.find(""), below(12));
        // Either side of compact storage's end, and of a small and a large leaf's.
        for (const std::size_t links : {0U, 1U, 8U, 9U, 45U, 46U, 185U, 186U}) {
            add_group("links/" + std::to_string(links), links);
        }
        for (const std::size_t count : {8U, 9U, 32U, 33U, 119U, 120U}) {
            add_attributes(add_dataset("attributes/" + std::to_string(count)), count);
        }
        format::Object& large = sample_.model.require_group("attributes/large");
        for (std::size_t i = 0; i < 6; ++i) {  // About the end of a message.
            large.attributes.set({name(i), value(type_of<char>(), {65400 + below(200)})});
        }
        for (std::size_t i = 0; i < chunked_datasets; ++i) {
            add_chunked("chunked/" + name(i), chunked_datasets > 16 && i > 0 ? 6 : 6000);
        }
        return std::move(sample_);
    }

private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
    bool one_in(std::uint64_t count) { return below(count) == 0; }
    const Type& any_type() { return types_[below(types_.size())]; }

    std::string name(std::size_t index) {
        const std::string stem = one_in(8) ? "größe %" : "n";
        return stem + std::to_string(index) + std::string(one_in(30) ? below(4000) : below(9), 'x');
    }

    Shape shape(std::uint64_t longest) {
        Shape extents = Shape::filled(below(4), 0);
        std::ranges::generate(extents, [&] { return one_in(20) ? 0 : 1 + below(longest); });
        return extents;
    }

    Value value(const Type& type, const Shape& extents) {
        std::vector<std::byte> bytes(extents.elements() * type.size());
        const std::uint64_t limit = one_in(2) ? 0x80 : 0x100;  // ASCII or not.
        std::ranges::generate(bytes, [&] { return static_cast<std::byte>(below(limit)); });
        return {type, extents, std::move(bytes)};
    }

    void add_attributes(format::Object& object, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            object.attributes.set({name(i), value(any_type(), shape(4))});
        }
    }

    void add_group(const std::string& path, std::size_t links) {
        add_attributes(sample_.model.require_group(path), below(3));
        for (std::size_t i = 0; i < links; ++i) {
            const std::string child = path + "/" + name(i);
            if (one_in(6)) {
                add_attributes(add_dataset(child), below(4));
            } else if (one_in(8)) {
                sample_.model.require_group(child);
            } else {
                sample_.model.add(child, format::ExternalLink{name(i) + ".h5", "/" + name(i)});
            }
        }
    }

    format::Object& add_dataset(const std::string& path) {
        const Value elements = value(any_type(), shape(4));
        format::Dataset dataset{elements.type, {elements.shape, {}, {}}};
        if (one_in(3) && !elements.bytes.empty()) {
            dataset.layout = format::Compact{elements.bytes};
        } else {
            dataset.layout = format::Contiguous{sample_.store(elements.bytes)};
        }
        return sample_.model.add(path, std::move(dataset));
    }

    void add_chunked(const std::string& path, std::uint64_t most_chunks) {
        format::Dataset dataset{Type::integer(std::size_t{1} << below(4), true), {}};
        Storage& storage = dataset.storage;
        storage.chunk = Shape::filled(1 + below(3), 0);
        storage.shape = storage.chunk;
        std::uint64_t grid = 1;
        for (std::size_t axis = 0; axis < storage.chunk.size(); ++axis) {
            const std::uint64_t count = 1 + below(most_chunks / grid);
            storage.chunk[axis] = 1 + below(3);
            storage.shape[axis] =
                count * storage.chunk[axis] - (count > 1 ? below(storage.chunk[axis]) : 0);
            grid *= count;
        }
        storage.resizable = one_in(2);
        storage.pipeline = codec::make_pipeline(one_in(4) ? Compression::gzip() : Compression{},
                                                one_in(4), dataset.type.size());
        dataset.may_have_gaps = one_in(2);
        if (one_in(3)) {
            storage.fill = value(dataset.type, {}).bytes;
        }
        std::vector<format::Chunk> chunks;
        for (std::uint64_t number = 0; number < grid; ++number) {
            if (!dataset.may_have_gaps || !one_in(3)) {
                const Value elements = value(dataset.type, storage.chunk);
                const codec::Encoded stored = encoder_.encode(storage.pipeline, elements.bytes);
                chunks.push_back({number, sample_.store(stored.bytes),
                                  static_cast<std::uint32_t>(stored.bytes.size()), stored.skipped});
            }
        }
        dataset.layout = list_of(std::move(chunks));
        add_attributes(sample_.model.add(path, std::move(dataset)), below(3));
    }

    std::mt19937_64 random_;
    std::vector<Type> types_ = all_kinds_of_types();
    codec::Encoder encoder_;
    Sample sample_;
};

}  // namespace

std::vector<Type> all_kinds_of_types() {
    std::vector<Type> types = {Type::boolean(), Type::string(1), Type::string(7)};
    for (const std::size_t bytes : {1U, 2U, 4U, 8U}) {
        types.push_back(Type::integer(bytes, true));
        types.push_back(Type::integer(bytes, false));
    }
    for (const std::size_t bytes :
         {std::size_t{2}, sizeof(float), sizeof(double), sizeof(long double)}) {
        types.push_back(Type::floating_point(bytes));
        types.push_back(Type::complex(types.back()));
    }
    const Type matrix = Type::array(type_of<float>(), {2, 3});
    const Type inner = Type::compound(
        40, {{"m", 16, matrix}, {"flag", 0, Type::boolean()}, {"straße", 1, Type::string(5)}});
    types.insert(types.end(),
                 {matrix, Type::array(matrix, {2}), Type::array(Type::string(2), {3}), inner,
                  Type::compound(256, {{"inner", 170, Type::array(inner, {2})},
                                       {"z", 0, type_of<std::complex<double>>()}})});
    return types;
}

Sample random_sample(unsigned seed) { return Generator(seed).make(seed % 2 == 0 ? 4 : 60); }

}  // namespace test
