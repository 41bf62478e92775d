#include "hdf5/elements.hpp"

#include "base/sys/memory.hpp"
#include "base/wire.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

namespace cistern::h5 {
namespace {

constexpr std::string_view follow_reference = "follow a reference";

/// A type, as far as it matters for finding what its elements point to.
struct Layout {
    enum class Kind : std::uint8_t { plain, text, object, region, sequence, parts };

    Kind kind = Kind::plain;
    std::size_t size = 0;
    std::size_t offset = 0;
    std::size_t count = 1;  ///< Of the elements of an array.
    std::vector<Layout> parts = {};
};

Layout::Kind reference_kind(hid_t type) {
    if (H5Tequal(type, H5T_STD_REF_OBJ) > 0) {
        return Layout::Kind::object;
    }
    if (H5Tequal(type, H5T_STD_REF_DSETREG) > 0) {
        return Layout::Kind::region;
    }
    throw UnsupportedError("references of the type H5T_STD_REF cannot be copied");
}

Layout layout_of(hid_t type) {
    Layout layout{Layout::Kind::plain, H5Tget_size(type)};
    const H5T_class_t kind = H5Tget_class(type);
    if (!points_elsewhere(type)) {
        return layout;
    }
    if (kind == H5T_STRING || kind == H5T_REFERENCE) {
        layout.kind = kind == H5T_STRING ? Layout::Kind::text : reference_kind(type);
        return layout;
    }
    layout.kind = kind == H5T_VLEN ? Layout::Kind::sequence : Layout::Kind::parts;
    if (kind != H5T_COMPOUND) {
        Layout element = layout_of(Datatype(check(H5Tget_super(type), follow_reference)));
        element.count = kind == H5T_ARRAY ? layout.size / element.size : 1;
        layout.parts.push_back(std::move(element));
        return layout;
    }
    const auto members = static_cast<unsigned>(check(H5Tget_nmembers(type), follow_reference));
    for (unsigned i = 0; i < members; ++i) {
        layout.parts.push_back(
            layout_of(Datatype(check(H5Tget_member_type(type, i), follow_reference))));
        layout.parts.back().offset = H5Tget_member_offset(type, i);
    }
    return layout;
}

template <class T>
T load(const std::byte* place) {
    T value{};
    std::memcpy(static_cast<void*>(&value), place, sizeof(T));
    return value;
}

/// Gets plain bytes, a string's text, a sequence's length, or a reference.
using PointerVisitor = std::function<void(Layout::Kind, std::span<std::byte>)>;

void walk_pointers(const Layout& layout, std::byte* first, std::size_t count,
                   const PointerVisitor& visit) {
    if (layout.kind == Layout::Kind::plain) {
        visit(Layout::Kind::plain, {first, count * layout.size});
        return;
    }
    for (std::byte* at = first; at != first + count * layout.size; at += layout.size) {
        if (layout.kind == Layout::Kind::text) {
            char* const text = load<char*>(at);
            visit(Layout::Kind::text,
                  std::as_writable_bytes(std::span(text, text != nullptr ? std::strlen(text) : 0)));
        } else if (layout.kind == Layout::Kind::sequence) {
            auto list = load<hvl_t>(at);
            visit(Layout::Kind::sequence, std::as_writable_bytes(std::span(&list.len, 1)));
            walk_pointers(layout.parts.front(), static_cast<std::byte*>(list.p), list.len, visit);
        } else if (layout.kind == Layout::Kind::parts) {
            for (const Layout& part : layout.parts) {
                walk_pointers(part, at + part.offset, part.count, visit);
            }
        } else {
            visit(layout.kind, {at, layout.size});
        }
    }
}

struct Referent {
    std::string path;  ///< Empty if the reference leads nowhere.
    Space region;
};

Referent follow(const ListedFile& contents, Layout::Kind kind, const std::byte* reference) {
    auto address = load<Address>(reference);
    Referent referent;
    if (kind == Layout::Kind::region && address != 0) {
        const Object object(
            H5Rdereference2(contents.file, H5P_DEFAULT, H5R_DATASET_REGION, reference));
        if (!object.is_open()) {
            return referent;
        }
        address = address_of(object);
        referent.region = Space(
            check(H5Rget_region(contents.file, H5R_DATASET_REGION, reference), follow_reference));
    }
    if (const auto found = contents.table.paths.find(address);
        found != contents.table.paths.end()) {
        referent.path = found->second;
    }
    return referent;
}

/// The number of selected elements, and their bounds.
void pack_outline(hid_t region, Packer& packer) {
    const hssize_t count = check(H5Sget_select_npoints(region), follow_reference);
    std::array<Extents, 2> bounds{};
    if (count > 0) {
        check(H5Sget_select_bounds(region, bounds[0].data(), bounds[1].data()), follow_reference);
    }
    packer.number(static_cast<std::uint64_t>(count)).shape(bounds[0]).shape(bounds[1]);
}

}  // namespace

Elements::Elements(hid_t type, Space space)
    : type_(check(type, "inspect a type")),
      space_(std::move(space)),
      count_(shape_of(space_).elements()),
      elements_(type_, space_, (sys::check_memory(count_, H5Tget_size(type_)), count_)) {}

Elements::Elements(const Attribute& attribute)
    : Elements(H5Aget_type(attribute),
               Space(check(H5Aget_space(attribute), "inspect an attribute"))) {
    if (count_ > 0) {
        check(H5Aread(attribute, type_, elements_.data()), "read an attribute");
    }
}

Elements::Elements(hid_t dataset, const Box& box)
    : Elements(H5Dget_type(dataset), make_space(box.shape)) {
    const Space stored(check(H5Dget_space(dataset), "inspect a dataset"));
    select(stored, box);
    check(H5Dread(dataset, type_, space_, stored, H5P_DEFAULT, elements_.data()), "read the data");
}

Elements::Elements(hid_t dataset, const Box& box, const std::function<void(std::byte*)>& fill)
    : Elements(H5Dget_type(dataset), make_space(box.shape)) {
    fill(elements_.data());
}

void Elements::redirect(const ListedFile& original, hid_t copy) {
    walk_pointers(
        layout_of(type_), elements_.data(), count_,
        [&](Layout::Kind kind, std::span<std::byte> bytes) {
            if (kind != Layout::Kind::object && kind != Layout::Kind::region) {
                return;
            }
            const Referent referent = follow(original, kind, bytes.data());
            alignas(Address) std::array<std::byte, 2 * sizeof(Address)> reference{};
            if (!referent.path.empty()) {
                check(H5Rcreate(reference.data(), copy, referent.path.c_str(),
                                kind == Layout::Kind::object ? H5R_OBJECT : H5R_DATASET_REGION,
                                referent.region),
                      "refer to", referent.path);
            }
            std::copy_n(reference.begin(), bytes.size(), bytes.begin());
        });
}

std::string Elements::fingerprint(const ListedFile& contents) {
    Packer packer;
    packer.shape(shape_of(space_));
    walk_pointers(layout_of(type_), elements_.data(), count_,
                  [&](Layout::Kind kind, std::span<std::byte> bytes) {
                      if (kind != Layout::Kind::object && kind != Layout::Kind::region) {
                          packer.text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
                          return;
                      }
                      const Referent referent = follow(contents, kind, bytes.data());
                      packer.text(referent.path);
                      if (!referent.path.empty() && referent.region.is_open()) {
                          pack_outline(referent.region, packer);
                      }
                  });
    return packer.take();
}

}  // namespace cistern::h5
