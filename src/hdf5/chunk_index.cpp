#include "hdf5/chunk_index.hpp"

#include "base/codec/pipeline.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/index_damage.hpp"
#include "hdf5/link_table.hpp"

#include <algorithm>

namespace cistern::h5 {

using codec::ChunkLocation;
using codec::ChunkOffset;

ChunkIndex::ChunkIndex(hid_t dataset, const Storage& storage)
    : dataset_(dataset),
      shape_(storage.shape),
      filters_(storage.pipeline.size()),
      tree_(ChunkTree::of(dataset, storage.chunk)) {
    if (tree_ && is_checksummed(storage)) {
        record_ = codec::ChunkRecord::parse(comment_of(dataset));
    }
    if (record_) {
        tree_->be_strict();
        is_checked_.resize(record_->digests.size());
    }
}

std::optional<ChunkLocation> ChunkIndex::find(const Shape& offset) {
    if (!tree_) {
        return locate_chunk(dataset_, offset);
    }
    if (record_) {
        check_section(record_->section_of(offset[0]));
    }
    return tree_->find(offset);
}

void ChunkIndex::for_each(const ChunkTree::Visitor& visit) {
    check();
    tree_->for_each(ChunkTree::all_rows, [&](ChunkOffset offset, const ChunkLocation& chunk) {
        if (std::ranges::equal(offset, shape_, std::less())) {
            visit(offset, chunk);
        }
    });
}

void ChunkIndex::check_section(std::size_t section) {
    if (is_checked_[section]) {
        return;
    }
    const std::uint64_t first = section * record_->section_rows;
    const bool is_last = section + 1 == is_checked_.size();
    std::uint64_t digest = 0;
    tree_->for_each({first, is_last ? ChunkTree::all_rows.end : first + record_->section_rows},
                    [&](ChunkOffset offset, const ChunkLocation& chunk) {
                        digest += codec::digest_of(offset, chunk);
                    });
    if (digest != record_->digests[section]) {
        check();
    }
    is_checked_[section] = true;
}

void ChunkIndex::check() {
    if (tree_ && record_ && std::ranges::count(is_checked_, false) > 0) {
        check_for_damage(*tree_, *record_, shape_, filters_);
        is_checked_.assign(is_checked_.size(), true);
    }
}

std::optional<ZeroCheck> ChunkIndex::zero_check() const {
    return record_ ? std::optional(ZeroCheck{filters_, record_->has_zero_chunks}) : std::nullopt;
}

bool is_checksummed(const Storage& storage) noexcept {
    return !storage.chunk.empty() && !storage.pipeline.empty() &&
           storage.pipeline.size() <= codec::max_filters &&
           storage.pipeline.back().id == codec::id::fletcher32;
}

void write_chunk_record(hid_t dataset, const Storage& storage, bool has_zero_chunks) {
    const std::optional<ChunkTree> tree = ChunkTree::of(dataset, storage.chunk);
    if (!tree) {
        return;  // The newer indexes have checksums of their own.
    }
    std::uint64_t count = 0;
    tree->for_each(ChunkTree::all_rows, [&](ChunkOffset, const ChunkLocation&) { ++count; });
    codec::ChunkRecord record(storage.shape, count);
    record.has_zero_chunks = has_zero_chunks;
    tree->for_each(ChunkTree::all_rows, [&](ChunkOffset offset, const ChunkLocation& chunk) {
        record.add(offset, chunk);
    });
    std::string comment(codec::without_record(comment_of(dataset)));
    if (!comment.empty()) {
        comment.push_back('\n');
    }
    comment += record.text();
    h5::check(H5Oset_comment(dataset, comment.c_str()), "record the chunks");
}

}  // namespace cistern::h5
