#include "base/message.hpp"
#include "classic/domains.hpp"
#include "classic/stored_dataset.hpp"
#include "hdf5/native.hpp"

#include <cstring>

namespace cistern::classic {
namespace {

using splash::DomainData;

splash::DCDataType data_type_of(hid_t type) {
    for (const auto& [candidate, data_type] : {std::pair(H5T_NATIVE_FLOAT, splash::DCDT_FLOAT32),
                                               std::pair(H5T_NATIVE_DOUBLE, splash::DCDT_FLOAT64),
                                               std::pair(H5T_NATIVE_INT32, splash::DCDT_INT32),
                                               std::pair(H5T_NATIVE_INT64, splash::DCDT_INT64),
                                               std::pair(H5T_NATIVE_UINT32, splash::DCDT_UINT32),
                                               std::pair(H5T_NATIVE_UINT64, splash::DCDT_UINT64)}) {
        if (H5Tequal(type, candidate) > 0) {
            return data_type;
        }
    }
    return splash::DCDT_UNKNOWN;
}

DomainData& add_entry(splash::DataContainer& container, const Domain& domain,
                      const Dimensions& elements, hid_t type) {
    auto entry =
        std::make_unique<DomainData>(domain, elements, h5::size_of(type), data_type_of(type));
    container.add(entry.get());
    return *entry.release();
}

void read_whole(const StoredDataset& dataset, DomainData& entry) {
    dataset.read(origin, dataset.size(), dataset.type(), {entry.getData(), dataset.size(), origin});
}

/// Builds the result of one `readDomain` from the pieces that meet the request.
class DomainResult {
public:
    DomainResult(const Name& name, const Domain& request) : name_(name), request_(request) {}

    void add_poly(const StoredDataset& dataset, const Piece& piece, bool lazily) {
        DomainData& entry = add_entry(*container_, piece.domain, dataset.size(), dataset.type());
        if (lazily) {
            entry.setLoadingReference(DataClass::PolyType, static_cast<hid_t>(piece.index),
                                      name_.id, name_.text, dataset.size(), origin, dataset.size(),
                                      origin);
        } else {
            read_whole(dataset, entry);
        }
    }

    void add_grid(const StoredDataset& dataset, const Piece& piece) {
        const Dimensions start = piece.domain.getOffset();
        if (dataset.is_empty() || dataset.size() != piece.domain.getSize()) {
            throw MismatchError(concat(
                "the domain has the size ", piece.domain.getSize().toString(), ", but its dataset ",
                dataset.is_empty() ? "is empty" : "has " + dataset.size().toString()));
        }
        if (!grid_type_.is_open()) {
            start_grid(dataset);
        }
        const auto shared = layout::intersect(to_box(piece.domain), to_box(request_));
        if (shared) {
            const Dimensions first = to_dimensions(shared->offset);
            dataset.read(first - start, to_dimensions(shared->shape), grid_type_,
                         {container_->getIndex(0)->getData(), request_.getSize(),
                          first - request_.getOffset()});
        }
    }

    [[nodiscard]] splash::DataContainer* release() { return container_.release(); }

private:
    static Box to_box(const Domain& domain) {
        return {to_shape(domain.getOffset()), to_shape(domain.getSize())};
    }

    void start_grid(const StoredDataset& dataset) {
        grid_type_ = h5::in_native_order(dataset.type());
        DomainData& entry = add_entry(*container_, request_, request_.getSize(), grid_type_);
        std::memset(entry.getData(), 0, request_.getSize().getScalarSize() * entry.getTypeSize());
    }

    Name name_;
    const Domain request_;
    std::unique_ptr<splash::DataContainer> container_ = std::make_unique<splash::DataContainer>();
    h5::Datatype grid_type_;  ///< That of the first piece, to which the others are converted.
};

}  // namespace

splash::DataContainer* read_domain(CollectorState& state, const Name& name, const Domain& request,
                                   DataClass* data_class, bool lazily) {
    const std::string path =
        state.begin({Need::domain, "readDomain " + show(name)}, [&] { return object_path(name); });
    const std::vector<Piece> pieces = find_pieces(state, name);
    if (data_class != nullptr) {
        *data_class = pieces.front().data_class;
    }

    DomainResult result(name, request);
    for (const Piece& piece : pieces) {
        const bool meets = Domain::testIntersection(piece.domain, request) ||
                           (state.is_parallel() && is_empty(request.getSize()));
        if (!meets && !state.is_parallel()) {
            continue;  // A rank of a parallel collector takes every step, whatever it asks for.
        }
        const hid_t file = state.file(name.id, Missing::fail, piece.index);
        state.together([&] {
            const StoredDataset dataset(file, path);
            const bool is_poly = piece.data_class == DataClass::PolyType;
            if (!meets || (dataset.is_empty() && (is_poly || state.is_parallel()))) {
                return;
            }
            if (is_poly) {
                result.add_poly(dataset, piece, lazily);
            } else {
                result.add_grid(dataset, piece);
            }
        });
    }
    return result.release();
}

void load_entry(CollectorState& state, DomainData* entry) {
    const splash::DomainH5Ref* const where =
        entry != nullptr ? entry->getLoadingReference() : nullptr;
    const Name name = where != nullptr ? Name{where->id, where->name.c_str()} : Name{0, nullptr};
    const std::string path = state.begin({Need::domain, "readDomainLazy " + show(name)}, [&] {
        if (where == nullptr) {
            throw UsageError("expected an entry of a lazy readDomain");
        }
        return object_path(name);
    });
    const hid_t file =
        state.file(name.id, Missing::fail, static_cast<std::uint64_t>(where->handle));
    state.together([&] {
        const StoredDataset dataset(file, path);
        if (dataset.is_empty() || dataset.size() != entry->getElements() ||
            h5::size_of(dataset.type()) != entry->getTypeSize()) {
            throw MismatchError("the dataset has changed since readDomain");
        }
        DomainBuffer::allocate(*entry);
        read_whole(dataset, *entry);
    });
}

}  // namespace cistern::classic
