#include "read/verify.hpp"

#include "read/attribute.hpp"
#include "read/request.hpp"
#include "read/source.hpp"

namespace cistern::reader {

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

}  // namespace cistern::reader
