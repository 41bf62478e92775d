#include "write/routing/reading.hpp"

#include "base/message.hpp"
#include "base/path.hpp"
#include "write/routing/delivery.hpp"

namespace cistern::routing {
namespace {

/// A rank reads rows for the others, so all must want the same thing.
std::string describe_request(std::string_view name, const Type& type,
                             const reader::IndexedReading& reading) {
    return concat(quote(normal_path(name, PathStart::file)), " as ", type, " of ", type.size(),
                  " bytes in ", reading.block().global, " along axis ", reading.block().axis,
                  ", read ", reading.granule(), " rows at a time");
}

}  // namespace

void read_together(const comm::Communicator& comm, const Reader& reader, std::string_view name,
                   const MutableBuffer& buffer, const Block& block) {
    std::optional<reader::IndexedReading> reading;
    std::string request;
    comm.together([&] {
        if (!block.spec().ids) {
            throw UsageError(concat("read ", quote(name), ": a collective read needs an indexed ",
                                    "block; read any other through the Reader"));
        }
        request = describe_request(name, buffer.type, reading.emplace(reader, name, buffer, block));
    });
    std::string first_request = request;
    comm.broadcast(first_request);
    comm.together([&] {
        if (request != first_request) {
            throw MismatchError(concat("expected a collective read of ", first_request,
                                       ", as on rank 0; received one of ", request));
        }
    });

    const RowIds& ids = *reading->block().ids;
    const std::shared_ptr<const Delivery> delivery = delivery_for(comm, ids, reading->granule());
    const std::uint64_t layers = reading->block().layers();
    const std::size_t layer_bytes = delivery->distinct * reading->row_bytes();
    Scratch storage;
    std::byte* rows = nullptr;
    std::optional<layout::RowArray> stored;
    std::optional<layout::RowArray> destination;
    std::optional<layout::IdOrder> order;
    comm.together([&] {
        order.emplace(ids, reading->row_bytes(), layout::IdOrder::Direction::scatter);
        stored.emplace(reading->row_bytes());
        destination.emplace(reading->block().memory, reading->block().axis);
        rows = storage.get(layers * layer_bytes).data();
        reading->read_runs(delivery->runs, delivery->distinct, rows);
    });
    const auto gather = [&](std::uint64_t layer, std::size_t first, std::size_t count,
                            std::byte* packed) {
        stored->gather(rows + layer * layer_bytes, {delivery->slots, first, count}, packed);
    };
    const auto scatter = [&](std::uint64_t layer, std::size_t first, std::size_t count,
                             const std::byte* packed) {
        order->scatter(packed, first, count, *destination, destination->layer(buffer.data, layer));
    };
    exchange(comm, reading->row_bytes(), layers, {delivery->owned, gather},
             {delivery->given, scatter});
    for (std::uint64_t layer = 0; layer < layers && buffer.count > 0; ++layer) {
        order->finish(*destination, destination->layer(buffer.data, layer));
    }
}

}  // namespace cistern::routing
