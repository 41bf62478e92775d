#include "classic/reading.hpp"

#include <splash/basetypes/generateCollectionType.hpp>

namespace cistern::classic {
namespace {

/// Opens the dataset on all ranks, and returns what `work` makes of it.
template <class Work>
auto with_source(Session& session, const char* verb, const Name& name, Work&& work) {
    const std::string path =
        session.begin({Need::read, verb + show(name)}, [&] { return object_path(name); });
    const hid_t file = session.file(name.id, Missing::fail);
    return session.together([&] { return work(Source(file, path)); });
}

void transfer(const Session& session, const Source& source, const Dimensions& offset,
              const Dimensions& count, const Destination& destination) {
    if (destination.buffer == nullptr || source.is_empty() || is_empty(count)) {
        return;
    }
    session.log(Verbosity::sizes, "block " + count.toString() + " at " + offset.toString() +
                                      " of " + source.size().toString());

    source.read(source.on_own_axes(offset, 0), count, source.type(),
                {destination.buffer, is_empty(destination.size) ? count : destination.size,
                 source.on_own_axes(destination.offset, 0)});
}

}  // namespace

Dimensions read_dataset(Session& session, const Name& name, const Destination& destination) {
    return with_source(session, "read ", name, [&](const Source& source) {
        transfer(session, source, origin, source.size(), destination);
        return source.size();
    });
}

void read_block(Session& session, const Name& name, const Dimensions& offset,
                const Dimensions& count, const Destination& destination) {
    with_source(session, "read ", name, [&](const Source& source) {
        transfer(session, source, offset, count, destination);
    });
}

CollectionType* read_meta(Session& session, const Name& name, Dimensions& size) {
    return with_source(session, "readMeta ", name,
                       [&](const Source& source) {
                           size = source.size();
                           return std::unique_ptr<CollectionType>(
                               splash::generateCollectionType(source.type()));
                       })
        .release();
}

}  // namespace cistern::classic
