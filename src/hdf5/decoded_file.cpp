#include "hdf5/decoded_file.hpp"

#include "hdf5/driver.hpp"
#include "hdf5/listed_file.hpp"

namespace cistern::h5 {

DecodedFile::DecodedFile(hid_t object) : DecodedFile(image_of(object)) {}

DecodedFile::DecodedFile(const std::shared_ptr<const Image>& image)
    : format::decode::File(
          std::make_shared<format::decode::PagedSource>(
              image->size(), [image](std::uint64_t position,
                                     std::span<std::byte> bytes) { image->read(position, bytes); }),
          End::of_source),
      image_(image) {}

format::decode::Object DecodedFile::object(hid_t open) const { return {*this, address_of(open)}; }

}  // namespace cistern::h5
