#include "base/message.hpp"
#include "read/convert.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <cstring>

namespace cistern::reader {
namespace {

/// Finds the text in a stored string.
class Unpadder {
public:
    explicit Unpadder(hid_t stored)
        : variable_(h5::check(H5Tis_variable_str(stored), "inspect a string type") > 0),
          padding_(h5::check(H5Tget_strpad(stored), "inspect a string type")),
          size_(H5Tget_size(stored)) {}

    std::string_view operator()(const std::byte* element) const noexcept {
        if (variable_) {
            const char* text = nullptr;
            std::memcpy(&text, element, sizeof text);
            return text != nullptr ? text : "";
        }
        const std::string_view text(reinterpret_cast<const char*>(element), size_);
        if (padding_ == H5T_STR_NULLTERM) {
            return text.substr(0, text.find('\0'));
        }
        const std::string_view padding("\0 ", padding_ == H5T_STR_SPACEPAD ? 2 : 1);
        return text.substr(0, text.find_last_not_of(padding) + 1);
    }

private:
    bool variable_;
    H5T_str_t padding_;
    std::size_t size_;
};

void pad(std::string_view text, std::byte* to, std::size_t size) {
    if (text.size() > size) {
        throw MismatchError(concat("the string ", quote(text), " does not fit ", size, " bytes"));
    }
    std::memcpy(to, text.data(), text.size());
    std::fill(to + text.size(), to + size, std::byte{0});
}

}  // namespace

Converter string_converter(hid_t stored, const Wanted& wanted) {
    return [unpad = Unpadder(stored), wanted](const Row& row) {
        for (std::size_t i = 0; i < row.count; ++i) {
            const std::string_view text = unpad(row.from + i * row.from_stride_bytes);
            std::byte* const to = row.to + i * row.to_stride_bytes;
            if (wanted) {
                pad(text, to, wanted->size());
            } else {
                *reinterpret_cast<std::string*>(to) = text;
            }
        }
    };
}

}  // namespace cistern::reader
