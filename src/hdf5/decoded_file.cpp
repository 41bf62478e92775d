#include "hdf5/decoded_file.hpp"

#include "hdf5/driver.hpp"
#include "hdf5/listed_file.hpp"

namespace cistern::h5 {
namespace {

class ImageSource final : public format::decode::Source {
public:
    explicit ImageSource(const Image& image) noexcept : image_(image) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return image_.size(); }
    [[nodiscard]] format::decode::Piece load(std::uint64_t position,
                                             std::size_t count) const override {
        std::vector<std::byte> bytes(count);
        if (position <= image_.change().old_seal().superblock.position) {
            image_.read_unchecked(position, bytes);  // The search for the superblock reads past it.
        } else {
            image_.read(position, bytes);
        }
        return format::decode::make_piece(std::move(bytes));
    }

private:
    const Image& image_;
};

}  // namespace

DecodedFile::DecodedFile(const Image& image)
    : format::decode::File(std::make_shared<ImageSource>(image), End::of_source) {}

DecodedFile::DecodedFile(hid_t object) : DecodedFile(*image_of(object)) {}

format::decode::Object DecodedFile::object(hid_t open) const { return {*this, address_of(open)}; }

}  // namespace cistern::h5
