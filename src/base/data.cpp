#include <cistern/data.hpp>

#include <cistern/error.hpp>

namespace cistern::detail {

void check_text(const char* text) {
    if (text == nullptr) {
        throw UsageError("expected a string, received a null pointer");
    }
}

Payload pack_strings(std::span<const std::string_view> strings) {
    std::size_t width = 1;  // HDF5 has no string of no bytes.
    for (const std::string_view text : strings) {
        width = std::max(width, text.size());
    }
    Type type = Type::string(width);
    std::vector<std::byte> bytes(strings.size() * width);
    std::byte* next = bytes.data();
    for (const std::string_view text : strings) {
        std::ranges::copy(std::as_bytes(std::span(text)), next);
        next += width;
    }
    return own(std::move(type), std::move(bytes));
}

Payload own(Type type, std::vector<std::byte> bytes) {
    auto owner = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    const std::size_t count = owner->size() / type.size();
    return {{std::move(type), owner->data(), count, 0}, std::move(owner)};
}

}  // namespace cistern::detail
