#include "read/verify.hpp"

#include "base/layout/chunk_grid.hpp"
#include "format/decode/walk.hpp"
#include "read/attribute.hpp"
#include "read/blocks.hpp"
#include "read/mappings.hpp"
#include "read/request.hpp"
#include "read/source.hpp"

namespace cistern::reader {
namespace {

void for_each_source(const Dataset& dataset, const std::function<void(const Dataset&)>& visit) {
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (const Mapping& mapping : dataset.mappings().all()) {
        if (seen.emplace(mapping.file, mapping.dataset).second) {
            with_source(dataset.file(), mapping, visit);
        }
    }
}

/// The rows of a contiguous dataset, which is stored in `bytes`, that `part` of those reaches into.
Box rows_within(Box whole, FileRange bytes, FileRange part) {
    if (!whole.shape.empty()) {
        const std::uint64_t row_bytes = bytes.size / whole.shape[0];
        whole.offset[0] = (part.address - bytes.address) / row_bytes;
        whole.shape[0] = (part.end() - 1 - bytes.address) / row_bytes + 1 - whole.offset[0];
    }
    return whole;
}

std::vector<Box> damaged_boxes(const Dataset& dataset, const FileRanges& damage) {
    std::vector<Box> boxes;
    for_each_stored(dataset.file(), dataset.stored(), [&](const Box& box, FileRange bytes) {
        if (dataset.layout<decode::Chunked>() == nullptr) {
            for (const FileRange& part : damage.within(bytes)) {
                boxes.push_back(rows_within(box, bytes, part));
            }
        } else if (damage.meets(bytes)) {
            boxes.push_back(box);
        }
    });
    return boxes;
}

}  // namespace

void verify_values(const Reader& reader, std::string_view name, const Box& box) {
    const Source& source = Source::of(reader);
    source.run([&] { return "read " + quote(name); },
               [&] { examine(*source.tree().dataset(name), box); });
}

void verify_attributes(const Reader& reader, std::string_view path) {
    const Source& source = Source::of(reader);
    for (const std::string& name : reader.attributes(path)) {
        source.run([&] { return concat("read the attribute ", quote(name), " of ", quote(path)); },
                   [&] { Attribute::of(*source.tree().at(path), name).examine(); });
    }
}

void verify_attributes(const Entry& entry) {
    for (const decode::Attribute& attribute : entry.attributes()) {
        try {
            Attribute(entry.object().file(), attribute).examine();
        } catch (const UnsupportedError&) {
            continue;
        }
    }
}

void verify_values(const Dataset& dataset) {
    constexpr std::uint64_t piece_elements = 16 * MiB;
    for (const Box& region : stored_regions(dataset)) {
        for (const Box& piece : layout::slabs_of(region, piece_elements)) {
            examine(dataset, piece);
        }
    }
}

void verify_heap(const Entry& entry) {
    verify_attributes(entry);
    if (entry.object().kind() == decode::Object::Kind::dataset &&
        entry.dataset().layout<decode::Virtual>() == nullptr &&
        points_to_heap(entry.dataset().stored_type())) {
        verify_values(entry.dataset());
    }
}

bool SealedBytes::add(const Dataset& dataset) {
    bool has_all = !points_to_heap(dataset.stored_type());
    if (dataset.layout<decode::Virtual>() != nullptr) {
        for_each_source(dataset, [&](const Dataset& source) { has_all = add(source) && has_all; });
        return has_all;
    }
    if (!dataset.file().disk().seal().table || dataset.layout<decode::RawFiles>() != nullptr) {
        return false;
    }
    if (dataset.layout<decode::Chunked>() != nullptr) {
        static_cast<void>(dataset.check_record());
    }
    FileRanges& ranges = ranges_[&dataset.file()];
    for_each_stored(dataset.file(), dataset.stored(),
                    [&](const Box& /*box*/, FileRange bytes) { ranges.add(bytes); });
    return has_all;
}

void SealedBytes::add_all_below(decode::Place top) {
    const auto& file = static_cast<const File&>(*top.file);
    if (!file.disk().seal().table) {
        return;
    }
    FileRanges& ranges = ranges_[&file];
    decode::for_each_below(top.address, [&](std::uint64_t address, unsigned /*depth*/) {
        const Entry entry({&file, address});
        verify_heap(entry);
        return load_structures(entry.object(),
                               [&](const Box& /*box*/, FileRange bytes) { ranges.add(bytes); });
    });
}

void SealedBytes::add(const File& file) {
    if (const auto& table = file.disk().seal().table) {
        FileRanges& ranges = ranges_[&file];
        table->for_each(range_from(0), [&](const seal::Extent& extent) { ranges.add(extent); });
    }
}

SealedBytes::ByFile SealedBytes::find_damage() const {
    ByFile damage;
    for (const auto& [file, ranges] : ranges_) {
        if (FileRanges found = reader::find_damage(*file, ranges.list()); !found.empty()) {
            damage.emplace(file, std::move(found));
        }
    }
    return damage;
}

FileRanges find_damage(const File& file, std::span<const FileRange> ranges) {
    FileRanges damage;
    file.disk().read_with([&](const seal::CheckedFile& checked) {
        damage = checked.find_damage(ranges, file.set().threads_for(file.disk().size()));
    });
    return damage;
}

void expect_no_damage(const SealedBytes::ByFile& damage) {
    for (const auto& [file, ranges] : damage) {
        const FileRange first = ranges.list().front();
        throw FormatError(concat("bytes ", first.address, " to ", first.end() - 1, " of ",
                                 quote(file->disk().path().native()), " are damaged"));
    }
}

std::string describe_damage(const Dataset& dataset, const SealedBytes::ByFile& damage) {
    constexpr std::size_t most_boxes = 8;
    std::string text;
    if (dataset.layout<decode::Virtual>() != nullptr) {
        for_each_source(dataset, [&](const Dataset& source) {
            if (const std::string part = describe_damage(source, damage); !part.empty()) {
                text += concat(text.empty() ? "" : "; ", "of its source in ",
                               quote(source.file().disk().path().native()), ", ", part);
            }
        });
    } else if (const auto found = damage.find(&dataset.file()); found != damage.end()) {
        const std::vector<Box> boxes = damaged_boxes(dataset, found->second);
        for (const Box& box : std::span(boxes).first(std::min(boxes.size(), most_boxes))) {
            text += text.empty() ? "the values [" : ", [";
            for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
                text += concat(axis == 0 ? "" : ", ", box.offset[axis], ':',
                               box.offset[axis] + box.shape[axis]);
            }
            text += ']';
        }
        text += boxes.size() > most_boxes
                    ? concat(" and ", boxes.size() - most_boxes, " more boxes")
                    : "";
        text += boxes.empty() ? "" : " are damaged";
    }
    return text;
}

}  // namespace cistern::reader
