/// \file
/// Any bytes survive any pipeline; taken as a stored chunk, they decode or are a `FormatError`.

#include "base/codec/pipeline.hpp"

#include <cistern/error.hpp>

#include <fuzzer/FuzzedDataProvider.h>

#undef NDEBUG  // The assertions are the checks.
#include <cassert>

using namespace cistern;
using namespace cistern::codec;
using Bytes = std::vector<std::byte>;

namespace {

Pipeline any_pipeline(FuzzedDataProvider& input) {
    Pipeline pipeline(input.ConsumeIntegralInRange<std::size_t>(1, 4));
    for (Filter& filter : pipeline) {
        filter = {
            input.PickValueInArray({id::shuffle, id::gzip, id::zstd, id::lz4, id::fletcher32}),
            input.ConsumeBool(),
            {input.ConsumeIntegralInRange(0U, 16U)}};
    }
    return pipeline;
}

void decode_or_refuse(Decoder& decoder, const Pipeline& pipeline, const Encoded& stored,
                      std::size_t size) {
    Bytes chunk(size);
    try {
        decoder.decode(pipeline, stored, chunk);
    } catch (const FormatError&) {
        return;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input(data, size);
    const Pipeline pipeline = any_pipeline(input);
    if (!is_supported(pipeline)) {
        return -1;
    }
    const auto skipped = input.ConsumeIntegral<std::uint8_t>();
    const auto number = input.ConsumeIntegral<std::uint16_t>();
    const Bytes bytes = input.ConsumeRemainingBytes<std::byte>();

    Decoder decoder;
    decode_or_refuse(decoder, pipeline, {bytes, skipped}, number);

    Encoder encoder;
    const Encoded stored = encoder.encode(pipeline, bytes);
    Bytes back(bytes.size());
    decoder.decode(pipeline, stored, back);
    assert(back == bytes);

    // A nearly valid stream gets further into a decoder than a made-up one.
    Bytes damaged(stored.bytes.begin(), stored.bytes.end());
    if (!damaged.empty()) {
        damaged[number % damaged.size()] ^= std::byte{skipped};
        decode_or_refuse(decoder, pipeline, {damaged, stored.skipped}, bytes.size());
    }
    return 0;
}
