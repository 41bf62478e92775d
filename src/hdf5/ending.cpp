#include "hdf5/ending.hpp"

#include "base/message.hpp"
#include "format/encode/encode.hpp"
#include "format/seal/recorder.hpp"
#include "hdf5/decoded_file.hpp"
#include "hdf5/free_list.hpp"

namespace cistern::h5 {
namespace {

using format::decode::units_for;

/// In a file that is changed, pages have a few sizes only, so that each fits where its last
/// version lay.
constexpr std::uint64_t page_step_bytes = 256;

class Ender {
public:
    Ender(Image& image, Ending ending)
        : image_(image),
          ending_(std::move(ending)),
          free_(ending_.free.value_or(FileRanges())),
          end_(image.size()) {
        image_.drop_stand_ins();
        const DecodedFile file(image_);
        superblock_ = file.superblock();
        end_step_ = file.page_bytes();
    }

    std::vector<FileRange> run() && {
        const seal::Seal& old = image_.change().old_seal();
        if (!ending_.seals && !ending_.free && !old.table) {
            return {};
        }
        shorten();
        const std::optional<seal::Extent> root =
            ending_.seals ? std::optional(write_table()) : std::nullopt;
        shorten();
        std::vector<FileRange> listed = listed_ranges(free_);
        const std::uint64_t list_bytes = ending_.free ? free_list_bytes(listed) : 0;
        if (!root && old.table && end_ + list_bytes == old.end()) {
            ++end_;  // Or the old trailer would count until the journal has been cut off.
        }
        if (ending_.free) {  // Even an empty one, so that the file can never end in an older one.
            append(encode_free_list(listed, end_));
        }
        write_head_and_tail(root);
        return listed;
    }

private:
    [[nodiscard]] std::uint64_t start() const noexcept {
        return superblock_.position + superblock_.size;
    }

    /// Free space at the end is given back.
    void shorten() {
        if (const std::vector<FileRange> free = free_.list();
            ending_.free && !free.empty() && free.back().end() == end_) {
            end_ = free.back().address;
            free_.remove(free.back());
        }
        image_.resize(end_);
    }

    std::uint64_t append(std::span<const std::byte> bytes) {
        image_.write(end_, bytes);
        return std::exchange(end_, end_ + bytes.size());
    }

    std::uint64_t put_page(std::vector<std::byte>& bytes) {
        if (image_.change().keeps_table()) {
            bytes.resize(units_for(bytes.size(), page_step_bytes) * page_step_bytes);
        }
        const std::optional<FileRange> room = free_.best_fit(bytes.size());
        if (!room) {
            return append(bytes);
        }
        free_.remove({room->address, bytes.size()});
        image_.write(room->address, bytes);
        return room->address;
    }

    /// A file of Cistern's own making says after its superblock that it has been sealed.
    void mark_head() {
        std::array<std::byte, format::hint_bytes> hint{};
        image_.read_unchecked(start(), hint);
        if (format::decode::text_in(hint).starts_with(format::hint_signature)) {
            std::ranges::copy(format::bytes_of(format::sealed_mark), hint.begin());
            image_.write(start(), hint);
        }
    }

    seal::Extent write_table() {
        mark_head();
        seal::Recorder metadata;
        image_.for_each_change(std::bind_front(
            ending_.keeps_structures_apart ? &seal::Recorder::add_apart : &seal::Recorder::add,
            &metadata));
        seal::Change& change = image_.change();
        if (!ending_.records) {
            change.surroundings().add({.kept = std::exchange(change.surroundings().zeros, {})});
            ending_.records.emplace();
        }
        std::ranges::copy(metadata.take(), std::back_inserter(*ending_.records));
        seal::Extents added =
            change.settle(std::move(*ending_.records), free_, {start(), end_ - start()});
        seal::read_back(added, ending_.threads, std::bind_front(&Image::read_unchecked, &image_));

        const seal::TableWriter writer(
            {std::bind_front(&Ender::put_page, this), [&](FileRange page) { free_.add(page); }},
            superblock_.position);
        return writer
            .join(change.keeps_table()
                      ? change.update_table(writer, added)
                      : writer.leaves_among(std::move(ending_.other_tables), added))
            .stored;
    }

    void write_head_and_tail(const std::optional<seal::Extent>& root) {
        const std::uint64_t base = superblock_.position;
        const std::uint64_t stated = units_for(end_ - base, end_step_) * end_step_;
        std::vector<std::byte> head(superblock_.size);
        image_.read_unchecked(base, head);
        format::decode::state_end(superblock_, stated, head);
        image_.write(base, head);
        image_.resize(end_ = base + stated);
        if (root) {
            append(seal::encode_trailer(*root, base, head, stated));
        }
    }

    Image& image_;
    Ending ending_;
    FileRanges free_;
    std::uint64_t end_;
    format::decode::Superblock superblock_;
    std::uint64_t end_step_ = 1;
};

}  // namespace

std::vector<FileRange> end_image(Image& image, Ending ending) {
    return Ender(image, std::move(ending)).run();
}

void prepare_first_seal(Image& image) {
    if (!image.change().old_seal().table) {
        prepare_first_seal(image,
                           reader::sections_of(image.absolute_path(), reader::Scrutiny::checksums));
    }
}

void prepare_first_seal(Image& image, const reader::Sections& sections) {
    if (sections.damage) {
        warn(
            concat(quote(image.base().path().native()),
                   " gets a seal, and what is damaged stays an error: ", sections.damage->message));
    }
    image.change().surroundings().add(sections.parts);
}

}  // namespace cistern::h5
