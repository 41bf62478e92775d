// The stretch starts with the chunk indices, the large ones first, and the global heap. Then each
// object follows its children and its dense storage, so the root comes last. Thus a structure
// follows all that it points to, and can go to the sink as soon as it is made.
#include "format/encode/encode.hpp"

#include "base/message.hpp"
#include "format/encode/chunk_tree.hpp"
#include "format/encode/dataset_messages.hpp"
#include "format/encode/mappings.hpp"
#include "format/encode/named_messages.hpp"
#include "format/encode/scales.hpp"
#include "format/signature.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

/// The defaults for symbol tables, which a file must state along with the K of its chunk indices.
constexpr std::uint64_t group_node_k = 16;
constexpr std::uint64_t group_leaf_k = 4;

/// Adds the object's path to the text of an error.
template <class Work>
auto on_object(const Object& object, const Work& work) {
    try {
        return work();
    } catch (const UsageError& error) {
        throw UsageError(concat(quote("/" + std::string(object.path())), ": ", error.what()));
    }
}

/// What must be known of all datasets before the first is written.
struct Survey {
    explicit Survey(const Model& model) { add(model, model.root()); }

    void add(const Model& model, const Object& object) {
        for (const Object* const child : object.children()) {
            add(model, *child);
        }
        const Dataset* const dataset = object.dataset();
        if (dataset == nullptr) {
            return;
        }
        on_object(object, [&] {
            check(*dataset);
            scales.add(model, object);
        });
        if (!dataset->storage.chunk.empty() || std::holds_alternative<Virtual>(dataset->layout)) {
            indexed.push_back(&object);
            chunk_trees += chunk_count(*dataset) > 0 ? 1U : 0U;
            chunks += chunk_count(*dataset);
        }
    }

    std::uint64_t chunk_trees = 0;
    std::uint64_t chunks = 0;
    /// The datasets that are chunked or virtual, in the order in which their headers are written.
    std::vector<const Object*> indexed;
    Scales scales;
};

/// One pass over a model.
class Encoder {
public:
    Encoder(Survey& survey, std::uint64_t address, const Sink* sink)
        : survey_(survey),
          out_(address, sink),
          chunk_k_(choose_chunk_k(survey.chunk_trees, survey.chunks)),
          chunk_trees_(chunk_k_),
          indices_(survey.indexed.size()) {}

    Encoded write(const Object& root, std::uint64_t data_end) {
        write_chunk_trees(true);
        out_.flush();
        const std::uint64_t hinted = out_.address();
        write_chunk_trees(false);
        write_global_heap();
        out_.flush();
        const std::uint64_t extension = write_superblock_extension();
        const std::uint64_t root_address = write_tree(root);
        out_.flush();

        Encoded encoded{{}, std::max(out_.address(), data_end)};
        Bytes superblock;
        superblock.text(file_signature);
        superblock.u8(2);   // The version.
        superblock.u8(8);   // The size of addresses,
        superblock.u8(8);   // and of lengths.
        superblock.u8(0);   // The file is not open for writing.
        superblock.u64(0);  // What addresses count from.
        superblock.u64(extension);
        superblock.u64(encoded.end);
        superblock.u64(root_address);
        superblock.checksum_from(0);
        superblock.text(hint_signature);
        superblock.u64(hinted);
        superblock.u64(out_.address() - hinted);
        std::ranges::copy(superblock.from(0), encoded.superblock.begin());
        return encoded;
    }

private:
    void write_chunk_trees(bool large_ones) {
        for (std::size_t i = 0; i < indices_.size(); ++i) {
            const Object& object = *survey_.indexed[i];
            const Dataset& dataset = *object.dataset();
            if (!dataset.storage.chunk.empty() && chunk_trees_.is_large(dataset) == large_ones) {
                indices_[i] = on_object(object, [&] { return chunk_trees_.write(out_, dataset); });
            }
        }
    }

    void write_global_heap() {
        GlobalHeap heap(out_);
        for (std::size_t i = 0; i < indices_.size(); ++i) {
            const Object& object = *survey_.indexed[i];
            const Dataset& dataset = *object.dataset();
            if (const auto* const layout = std::get_if<Virtual>(&dataset.layout)) {
                indices_[i].mappings = on_object(object, [&] {
                    return write_mappings(heap, dataset.storage.shape, layout->mappings);
                });
            }
        }
        survey_.scales.make_attributes(heap);
        heap.finish();
    }

    std::uint64_t write_superblock_extension() {
        if (chunk_k_ == default_chunk_k) {
            return no_address;
        }
        ObjectHeader header(out_);
        header.add(Message::btree_k, [&](Bytes& out) {
            out.u8(0);  // The version.
            out.u16(chunk_k_);
            out.u16(group_node_k);
            out.u16(group_leaf_k);
        });
        return header.finish();
    }

    /// Writes an object and all below it. \returns the address of its header.
    std::uint64_t write_tree(const Object& object) {
        if (object.link() != nullptr) {
            return no_address;
        }
        std::vector<std::uint64_t> addresses;
        addresses.reserve(object.children().size());
        for (const Object* const child : object.children()) {
            const bool is_iteration = object.path() == "data";
            flush_if(is_iteration);
            addresses.push_back(write_tree(*child));
            flush_if(is_iteration);
        }
        return on_object(object, [&] {
            prepare_attributes(object);
            return object.is_group() ? write_group(object, addresses) : write_dataset(object);
        });
    }

    void flush_if(bool ends_piece) {
        if (ends_piece) {
            out_.flush();
        }
    }

    void prepare_attributes(const Object& object) {
        attributes_.clear();
        for (const Attribute& attribute : object.attributes.all()) {
            attributes_.add(attribute);
        }
        for (const Attribute& attribute : survey_.scales.attributes_of(object)) {
            attributes_.add(attribute);
        }
        attributes_.write_dense_storage(out_);
    }

    std::uint64_t write_group(const Object& group, std::span<const std::uint64_t> addresses) {
        links_.clear();
        for (std::size_t child = 0; child < addresses.size(); ++child) {
            links_.add(*group.children()[child], addresses[child]);
        }
        links_.write_dense_storage(out_);

        ObjectHeader header(out_);
        // Its version and flags: all is as by default. Without it libhdf5 cannot add a link.
        header.add(Message::group_info, [](Bytes& out) { out.zeros(2); });
        links_.add_to(header);
        attributes_.add_to(header);
        return header.finish();
    }

    std::uint64_t write_dataset(const Object& object) {
        const Dataset& dataset = *object.dataset();
        const bool is_indexed =
            next_index_ < indices_.size() && survey_.indexed[next_index_] == &object;
        const LayoutIndex index = is_indexed ? indices_[next_index_++] : LayoutIndex();
        ObjectHeader header(out_);
        add_dataset_messages(header, dataset, index);
        attributes_.add_to(header);
        const std::uint64_t address = header.finish();
        survey_.scales.set_address(object, address);
        return address;
    }

    Survey& survey_;
    Output out_;
    std::size_t chunk_k_;
    ChunkTreeWriter chunk_trees_;
    NamedMessages links_{Message::link};
    NamedMessages attributes_{Message::attribute};
    std::vector<LayoutIndex> indices_;  ///< For each of the survey's indexed datasets.
    std::size_t next_index_ = 0;
};

}  // namespace

Encoded encode(const Model& model, std::uint64_t address, const Sink& sink,
               std::uint64_t data_end) {
    Survey survey(model);
    if (!survey.scales.empty()) {
        Encoder(survey, address, nullptr).write(model.root(), 0);
    }
    return Encoder(survey, address, &sink).write(model.root(), data_end);
}

std::uint64_t encoded_size(const Model& model) {
    Survey survey(model);
    return Encoder(survey, 0, nullptr).write(model.root(), 0).end;
}

}  // namespace cistern::format
