#include "write/series/first_seal.hpp"

#include "base/threads.hpp"
#include "hdf5/ending.hpp"
#include "hdf5/free_list.hpp"
#include "read/sections.hpp"
#include "read/source.hpp"
#include "read/verify.hpp"
#include "write/series/draft.hpp"

namespace cistern::series {
namespace {

bool passes_its_seal(const std::filesystem::path& path) {
    const reader::Source source(path);
    source.run([] { return "check the seal"; },
               [&] {
                   reader::SealedBytes all;
                   all.add(source.file());
                   all.add_all_below(format::decode::root_of(source.file()));
                   reader::expect_no_damage(all.find_damage());
               });
    return source.file().disk().seal().table != nullptr;
}

/// The list must stay the last thing in the file, so it is written anew.
std::optional<FileRanges> take_free_list(const h5::Image& image) {
    const h5::FreeList list = h5::read_free_list(image, image.size());
    if (list.address == image.size()) {
        return std::nullopt;
    }
    FileRanges free;
    free.add({list.address, image.size() - list.address});
    for (const FileRange& range : list.ranges) {
        free.add(range);
    }
    return free;
}

}  // namespace

bool seal_file(const std::filesystem::path& path, bool force) {
    if (!force && passes_its_seal(path)) {
        return false;
    }
    Draft draft(path, Draft::Start::in_place, true);
    // Another job may have sealed it meanwhile.
    if (!force && passes_its_seal(path)) {
        return false;
    }
    const reader::Sections sections = reader::sections_of(path, reader::Scrutiny::checksums);
    if (sections.damage && !force) {
        sections.damage->raise();
    }
    h5::Image image(draft.file().duplicate(), seal::Trust::everything);
    h5::prepare_first_seal(image, sections);
    image.resize(image.change().old_seal().end());
    h5::end_image(
        image,
        {.records = seal::Extents(), .free = take_free_list(image), .threads = default_threads()});
    image.save(draft.file(), *draft.journal());
    draft.publish();
    return true;
}

}  // namespace cistern::series
