#include "hdf5/stale_lists.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "format/decode/cursor.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/refusals.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/space.hpp"
#include "hdf5/unnamed.hpp"
#include "hdf5/walk.hpp"

#include <map>
#include <set>

namespace cistern::h5 {
namespace {

using format::decode::Cursor;

constexpr format::decode::Structure a_heap{"global heap", format::no_address};
constexpr std::string_view free_lists = "free the lists of dimension scales";

/// A list's length, the address of a block of the heap, and the number of an object in that block.
constexpr std::size_t place_bytes = 16;

/// While it lives, HDF5 converts between a stored list and `type()` by leaving the bytes as they
/// are. Its interface has no other way to the place of a list.
class StoredPlaces {
public:
    StoredPlaces() : type_(check(H5Tcreate(H5T_OPAQUE, place_bytes), free_lists)) {
        check(H5Tset_tag(type_, name), free_lists);
        const Datatype list = scale_list_type();
        check(H5Tregister(H5T_PERS_SOFT, name, list, type_, keep), free_lists);
        check(H5Tregister(H5T_PERS_SOFT, name, type_, list, keep), free_lists);
    }
    StoredPlaces(const StoredPlaces&) = delete;
    StoredPlaces& operator=(const StoredPlaces&) = delete;
    ~StoredPlaces() { H5Tunregister(H5T_PERS_SOFT, name, H5I_INVALID_HID, H5I_INVALID_HID, keep); }

    [[nodiscard]] hid_t type() const noexcept { return type_; }

private:
    static constexpr const char* name = "cistern place";

    static herr_t keep(hid_t from, hid_t to, H5T_cdata_t* state, std::size_t /*count*/,
                       std::size_t /*stride*/, std::size_t /*background_stride*/, void* /*values*/,
                       void* /*background*/, hid_t /*transfer*/) {
        return state->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
    }

    Datatype type_;
};

H5O_info_t basic_info(hid_t location, const std::string& path) {
    H5O_info_t info{};
#if H5_VERSION_GE(1, 12, 0)
    check(H5Oget_info_by_name(location, path.c_str(), &info, H5O_INFO_BASIC, H5P_DEFAULT),
          free_lists);
#else
    check(H5Oget_info_by_name2(location, path.c_str(), &info, H5O_INFO_BASIC, H5P_DEFAULT),
          free_lists);
#endif
    return info;
}

bool has_list(hid_t location, const std::string& path) {
    return check(
               H5Aexists_by_name(location, path.c_str(), format::scale_list_attribute, H5P_DEFAULT),
               free_lists) > 0;
}

void append_places(const StoredPlaces& stored, hid_t location, const std::string& path,
                   std::vector<std::byte>& places) {
    const Attribute list(check(H5Aopen_by_name(location, path.c_str(), format::scale_list_attribute,
                                               H5P_DEFAULT, H5P_DEFAULT),
                               free_lists));
    const std::uint64_t axes = shape_of(Space(check(H5Aget_space(list), free_lists))).elements();
    std::vector<std::byte> own(axes * place_bytes);
    check(H5Aread(list, stored.type(), own.data()), free_lists);
    places.insert(places.end(), own.begin(), own.end());
}

/// The numbers of the objects in a block of the heap; none if it is damaged. The heap has no
/// checksum, and HDF5 may hang on a wrong size in it.
std::set<std::uint64_t> objects_in_block(const Image& image, std::uint64_t address) {
    constexpr std::size_t prefix_bytes = 16;  // Of the block, and of each object.
    std::set<std::uint64_t> numbers;
    try {
        const std::vector<std::byte> prefix = image.bytes_at(address, prefix_bytes);
        Cursor head(a_heap, prefix, {});
        head.signature("GCOL");
        head.version(1, 1, 4);
        const std::uint64_t size = head.number(8);
        const std::vector<std::byte> block =
            image.bytes_at(address, std::min<std::uint64_t>(size, 16 * MiB));
        Cursor objects(a_heap, Cursor(a_heap, block, {}).take(size), {});
        for (objects.skip(prefix_bytes); objects.rest().size() >= prefix_bytes;) {
            const std::uint64_t number = objects.number(2);
            objects.skip(6);
            const std::uint64_t bytes = objects.number(8);
            if (number == 0) {  // The free space, which comes last and counts its prefix.
                return bytes == objects.rest().size() + prefix_bytes ? numbers
                                                                     : std::set<std::uint64_t>();
            }
            objects.skip(bytes);
            objects.skip_padding(bytes);
            if (!numbers.insert(number).second) {
                return {};
            }
        }
    } catch (const FormatError&) {
        return {};
    }
    return numbers;
}

/// Those of `places` that lead to an object, each once.
std::vector<std::byte> sound_places(hid_t file, std::span<const std::byte> places) {
    hsize_t base = 0;
    check(H5Pget_userblock(Properties(check(H5Fget_create_plist(file), free_lists)), &base),
          free_lists);
    const std::shared_ptr<Image> image = image_of(file);
    std::map<std::uint64_t, std::set<std::uint64_t>> blocks;
    std::vector<std::byte> sound;
    bool is_damaged = false;
    for (Cursor all(a_heap, places, {}); !all.rest().empty();) {
        const std::span<const std::byte> place = all.take(place_bytes);
        Cursor fields(a_heap, place, {});
        const bool is_empty = fields.number(4) == 0;
        const auto [block, is_new] = blocks.try_emplace(fields.number(8));
        if (is_new) {
            block->second = objects_in_block(*image, base + block->first);
            is_damaged = is_damaged || (!is_empty && block->second.empty());
        }
        if (!is_empty && block->second.erase(fields.number(4)) > 0) {
            sound.insert(sound.end(), place.begin(), place.end());
        }
    }
    if (is_damaged) {
        image->change().drop_damaged();  // Or `cistern check` would report it for ever.
    }
    return sound;
}

/// If damage ends `work`, only space is lost. After a read that has failed, HDF5's cache is not to
/// be trusted, so that is thrown.
template <class Work>
void unless_damaged(Work work) {
    const Refusals refusals;
    Outcome ignored;
    attempt(ignored, work);
    refusals.check();
}

}  // namespace

void StaleLists::add_below(hid_t location, const std::string& path) {
    unless_damaged([&] {
        H5L_info_t first{};
        check(H5Lget_info(location, path.c_str(), &first, H5P_DEFAULT), free_lists);
        std::optional<StoredPlaces> stored;
        std::vector<std::string> waiting(first.type == H5L_TYPE_HARD ? 1 : 0, path);
        while (!waiting.empty()) {
            const std::string next = std::move(waiting.back());
            waiting.pop_back();
            const H5O_info_t object = basic_info(location, next);
            if (object.rc == 1 && object.type == H5O_TYPE_GROUP) {
                for_each_link(location, next, Order::any, [&](const char* name, const auto& link) {
                    if (link.type == H5L_TYPE_HARD) {
                        waiting.push_back(next + '/' + name);
                    }
                });
            } else if (object.rc == 1 && has_list(location, next)) {
                append_places(stored ? *stored : stored.emplace(), location, next, places_);
            }
        }
    });
}

void StaleLists::add(hid_t dataset) {
    unless_damaged([&] {
        if (has_list(dataset, ".")) {
            append_places(StoredPlaces(), dataset, ".", places_);
        }
    });
}

void StaleLists::free(hid_t location) {
    if (places_.empty()) {
        return;
    }
    const File file(check(H5Iget_file_id(location), free_lists));
    const std::vector<std::byte> places = sound_places(file, std::exchange(places_, {}));
    if (places.empty()) {
        return;
    }
    const Datatype list = scale_list_type();
    const std::vector<hvl_t> empty(places.size() / place_bytes);
    Unnamed scratch = keep_unnamed(
        check(H5Dcreate_anon(file, list, make_space({empty.size()}), H5P_DEFAULT, H5P_DEFAULT),
              free_lists));
    check(H5Dwrite(scratch, StoredPlaces().type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, places.data()),
          free_lists);
    check(H5Dwrite(scratch, list, H5S_ALL, H5S_ALL, H5P_DEFAULT, empty.data()), free_lists);
    scratch.close();
}

void remove_with_lists(hid_t location, const std::string& path) {
    StaleLists lists;
    lists.add_below(location, path);
    check(H5Ldelete(location, path.c_str(), H5P_DEFAULT), "remove", path);
    lists.free(location);
}

}  // namespace cistern::h5
