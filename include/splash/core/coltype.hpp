/// \file
/// What the `TYPE_` macros expand to. Not for direct use.
///
/// It lies outside `splash`, because programs open that namespace and have names of their own.
#pragma once

#include <splash/CollectionType.hpp>

namespace cistern {
namespace classic {

/// An HDF5 type that its copies share. The last one closes it, unless HDF5 has shut down.
class SharedType {
public:
    /// Refers to a type that somebody else keeps open.
    static SharedType borrowed(hid_t id) { return {id, false}; }

    /// \name New types
    /// \throws splash::DCException if HDF5 refuses.
    /// \{
    static SharedType copy(hid_t id);
    static SharedType array(hid_t element, size_t count);
    /// Members are packed, and named by `splash::COMPOUND_ELEMENTS`.
    static SharedType compound(hid_t member, size_t member_bytes, size_t count);
    static SharedType boolean();
    /// Of `bytes` bytes with the terminator, or `H5T_VARIABLE`.
    static SharedType string(size_t bytes);
    /// \}

    SharedType(const SharedType& other) noexcept;
    SharedType& operator=(SharedType other) noexcept;
    ~SharedType();

    hid_t id() const { return id_; }

    /// Whether `other` is this type, but for byte order, padding and an enumeration's order.
    bool matches(hid_t other) const;

private:
    SharedType(hid_t id, bool owned) noexcept;

    bool holds_reference() const noexcept;

    hid_t id_;
    bool owned_;
    unsigned generation_;
};

}  // namespace classic
}  // namespace cistern

// NOLINTBEGIN(bugprone-macro-parentheses): `Class` is a name, and `factory` a member call.
#define SPLASH_DETAIL_COLTYPE(Class, text, factory, bytes)                        \
    class Class : public ::splash::CollectionType {                               \
    public:                                                                       \
        Class() : splash_type_(::cistern::classic::SharedType::factory) {         \
            this->type = splash_type_.id();                                       \
        }                                                                         \
        size_t getSize() const override { return (bytes); }                       \
        std::string toString() const override { return (text); }                  \
        static ::splash::CollectionType* genType(hid_t splash_id) {               \
            return Class().splash_type_.matches(splash_id) ? new Class : nullptr; \
        }                                                                         \
                                                                                  \
    private:                                                                      \
        ::cistern::classic::SharedType splash_type_;                              \
    };
// NOLINTEND(bugprone-macro-parentheses)
