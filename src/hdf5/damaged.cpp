#include "hdf5/damaged.hpp"

#include "format/decode/walk.hpp"
#include "hdf5/decoded_file.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/listed_file.hpp"

namespace cistern::h5 {
namespace {

/// Nothing for a soft or an external link.
std::optional<std::uint64_t> address_behind(hid_t file, const std::string& path) {
    H5L_info_t link{};
    check(H5Lget_info(file, path.c_str(), &link, H5P_DEFAULT), "look up", path);
    if (link.type != H5L_TYPE_HARD) {
        return std::nullopt;
    }
#if H5_VERSION_GE(1, 12, 0)
    haddr_t address = 0;
    check(H5VLnative_token_to_addr(file, link.u.token, &address), "look up", path);
    return address;
#else
    return link.u.address;
#endif
}

/// What the decoder does not know, libhdf5 may.
template <class Work>
bool finds_damage(const Work& work) {
    try {
        work();
    } catch (const FormatError& error) {
        return error.code() == ErrorCode::format;
    }
    return false;
}

/// If the header at `address` is damaged, shows libhdf5 another one there, and returns true. That
/// is shorter than any group's: a committed type which has two links, so that it is not freed.
bool stand_in_if_damaged(Image& image, const DecodedFile& file, std::uint64_t address) {
    if (!finds_damage([&] { static_cast<void>(format::decode::Object(file, address)); })) {
        return false;
    }
    format::Bytes header;
    header.text("OHDR");
    header.u16(2);  // The version, and no flags.
    header.u8(21);  // The size of the messages.
    const auto begin = [&](format::Message type, std::size_t size) {
        header.u8(static_cast<std::uint8_t>(type));
        header.u16(size);
        header.u8(0);
    };
    begin(format::Message::datatype, 8);
    header.u32(0x13);  // A string, of version 1,
    header.u32(1);     // with one byte.
    begin(format::Message::reference_count, 5);
    header.u8(0);  // The version.
    header.u32(2);
    header.checksum_from(0);
    image.stand_in(file.superblock().position + address, header.from(0));
    return true;
}

}  // namespace

bool unlink_if_damaged(hid_t file, const std::string& path) {
    const std::shared_ptr<Image> image = image_of(file);
    const DecodedFile decoded(*image);
    const std::optional<std::uint64_t> address = address_behind(file, path);
    const auto load = [&](std::uint64_t object, unsigned /*depth*/) {
        return format::decode::load_structures({decoded, object}, [](const Box&, FileRange) {});
    };
    if (!address || !finds_damage([&] { format::decode::for_each_below(*address, load); })) {
        return false;
    }
    if (!stand_in_if_damaged(*image, decoded, *address)) {
        check(H5Oincr_refcount(open_object(file, path)), "remove", path);
    }
    check(H5Ldelete(file, path.c_str(), H5P_DEFAULT), "remove", path);
    image->change().drop_damaged();
    return true;
}

void allow_moving(hid_t file, const std::string& path) {
    if (const std::optional<std::uint64_t> address = address_behind(file, path)) {
        const std::shared_ptr<Image> image = image_of(file);
        stand_in_if_damaged(*image, DecodedFile(*image), *address);
    }
}

}  // namespace cistern::h5
