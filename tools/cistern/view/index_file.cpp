#include "view/index_file.hpp"

#include "base/codec/pipeline.hpp"
#include "numbers.hpp"
#include "pieces.hpp"

#include <cmath>

namespace cistern::program {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t chunk_bytes = 1U << 20U;

/// Without chunks. Its unwritten elements read as `fill`.
Storage filled_storage(const Type& type, const Shape& shape, double fill) {
    Storage storage{shape, {}, {}};
    visit_number(type, [&]<class T>(T /*zero*/) {
        storage.fill = fill == 0 ? storage.fill : to_value(static_cast<T>(fill)).bytes;
    });
    return storage;
}

}  // namespace

fs::path resolved(const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
}

fs::path path_from(const fs::path& user, const fs::path& data) {
    return resolved(data).lexically_relative(resolved(user).parent_path());
}

Stored Stored::in(const Snapshot& snapshot, const std::string& dataset, const Type& type,
                  const Shape& shape) {
    return {snapshot.file, snapshot.absolute(dataset), type, shape, whole(shape)};
}

Stored Stored::rows(std::uint64_t first, std::uint64_t count) const {
    Stored some = *this;
    some.part.offset[0] += first;
    some.part.shape[0] = count;
    return some;
}

void IndexFile::add_array(const std::string& path, const Type& type, const Shape& shape,
                          const std::vector<std::pair<Stored, Box>>& parts) {
    std::vector<format::Mapping> mappings;
    for (const auto& [source, target] : parts) {
        const bool is_own = source.file == file_.path();
        const std::string file = is_own ? "." : path_from(file_.path(), source.file).string();
        // A link is faster, and fails aloud once the data has gone.
        if (parts.size() == 1 && !is_own && source.type == type && source.shape == shape &&
            source.part.shape == shape) {
            file_.model().add(path, format::ExternalLink{file, source.dataset});
            return;
        }
        if (target.shape.elements() > 0) {
            mappings.push_back({file, source.dataset, source.part, target});
        }
    }
    if (mappings.empty()) {
        add_uniform(path, type, shape, 0);
        return;
    }
    const double fill = type.kind() == Type::Kind::floating_point ? NAN : 0;
    file_.model().add(path, format::Dataset{type, filled_storage(type, shape, fill),
                                            format::Virtual{std::move(mappings)}});
}

Stored IndexFile::add_uniform(const std::string& path, const Type& type, const Shape& shape,
                              double value) {
    file_.model().add(path, format::Dataset{type, filled_storage(type, shape, value), {}, true});
    return Stored::in({file_.path()}, path, type, shape);
}

void IndexFile::add_chunks(const std::string& path, const Type& type, const Shape& shape,
                           const std::function<void(std::uint64_t, std::span<std::byte>)>& fill) {
    if (shape.elements() == 0) {
        add_uniform(path, type, shape, 0);
        return;
    }
    const std::uint64_t row_bytes = shape.elements() / shape[0] * type.size();
    const std::uint64_t rows = std::clamp<std::uint64_t>(chunk_bytes / row_bytes, 1, shape[0]);
    Storage storage{shape, shape, codec::make_pipeline(Compression::gzip(), false, type.size())};
    storage.chunk[0] = rows;

    codec::Encoder encoder;
    std::vector<std::byte> buffer(rows * row_bytes);
    std::vector<format::Chunk> chunks;
    for (std::uint64_t first = 0; first < shape[0]; first += rows) {
        fill(first, std::span(buffer).first(std::min(rows, shape[0] - first) * row_bytes));
        const codec::Encoded stored = encoder.encode(storage.pipeline, buffer);
        const std::uint64_t address = file_.take(stored.bytes.size());
        file_.file().write(address, stored.bytes);
        chunks.push_back({first / rows, address, static_cast<std::uint32_t>(stored.bytes.size()),
                          stored.skipped});
    }
    const auto list = [chunks](std::uint64_t first, std::span<format::Chunk> batch) {
        std::ranges::copy(std::span(chunks).subspan(first, batch.size()), batch.begin());
    };
    file_.model().add(path, format::Dataset{type, storage, format::Chunked{chunks.size(), list}});
}

}  // namespace cistern::program
