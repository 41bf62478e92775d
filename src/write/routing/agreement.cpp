#include "write/routing/agreement.hpp"

#include "base/message.hpp"
#include "write/plan/merge.hpp"

#include <array>

namespace cistern::routing {

void Description::merge(const Description& other, std::string_view whence) {
    plan::DatasetSpec spec{type};
    spec.merge({other.type}, whence);
    type = *spec.type;
    if (shape != other.shape) {
        throw MismatchError(concat("expected the rows and the row shape ", shape, ", as ", whence,
                                   "; received ", other.shape));
    }
    if (axis != other.axis) {
        throw MismatchError(concat("expected ids along axis ", axis, ", as ", whence,
                                   "; received some along axis ", other.axis));
    }
    is_shared = is_shared && other.is_shared;
}

Descriptions agree_on(const comm::Communicator& comm, Descriptions mine) {
    Packer out;
    for (const auto& [name, description] : mine) {
        out.text(name).type(description.type).shape(description.shape);
        out.number(description.axis).flag(description.is_shared);
    }
    // Usually all ranks run the same code, and then nothing need be gathered.
    const std::uint64_t hash = std::hash<std::string>{}(out.bytes());
    std::array<std::uint64_t, 2> extremes{hash, ~hash};
    comm.maximise(extremes);
    if (extremes[0] == ~extremes[1]) {
        return mine;
    }

    const RankBuffers packed = comm.all_gather(out.bytes());
    Descriptions all;
    comm.together([&] {
        std::map<std::string, std::string> origins;
        for (std::size_t rank = 0; rank < packed.size(); ++rank) {
            for (Unpacker in(packed[rank]); !in.at_end();) {
                const std::string name(in.text());
                const Description next{in.type(), in.shape(), in.number(), in.flag()};
                if (all.try_emplace(name, next).second) {
                    origins[name] = concat("on rank ", rank);
                }
                try {
                    all.at(name).merge(next, origins[name]);
                } catch (const Error&) {
                    plan::rethrow_about(name, static_cast<int>(rank));
                }
            }
        }
    });
    return all;
}

}  // namespace cistern::routing
