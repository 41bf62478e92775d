/// \file
/// Comparing the structure of a copy with its original's.
#include "base/message.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/types.hpp"
#include "read/blocks.hpp"
#include "write/repack/structure.hpp"

#include <cistern/error.hpp>

namespace cistern::repacking {
namespace {

void expect(bool same, std::string_view what) {
    if (!same) {
        throw FormatError(concat("the copy differs in ", what));
    }
}

struct Comparison {
    const Input& input;
    const h5::ListedFile& original;
    const Input& output;
    h5::ListedFile copy;
    const Settings& options;

    [[nodiscard]] bool same(h5::Elements&& old, h5::Elements&& elements) const {
        return h5::are_equal_types(old.type(), elements.type()) &&
               old.fingerprint(original) == elements.fingerprint(copy);
    }

    void compare_datasets(const std::string& path) const {
        const OpenDataset old = input.dataset(path);
        const OpenDataset dataset = output.dataset(path);
        const auto [values, storage, reduction] = treatment_of(old, options);
        expect(reduction ? reduction->type() == dataset->type()
                         : h5::are_equal_types(old.type_id(), dataset.type_id()),
               "its type");
        expect(old->shape() == dataset->shape() &&
                   old->storage().resizable == dataset->storage().resizable,
               "its shape");
        if (values == Treatment::Values::by_chunk) {
            expect((reduction ? reduction->fill() : old->fill_value()) == dataset->fill_value(),
                   "its fill value");
        } else if (values == Treatment::Values::by_hdf5) {
            for (const Box& box : reader::stored_regions(*old)) {
                expect(same(old.elements(box), dataset.elements(box)), "its values");
            }
        }
    }

    void compare_objects(const std::string& path) const {
        const h5::Object old = h5::open_object(original.file, path);
        const h5::Object object = h5::open_object(copy.file, path);
        expect(h5::kind_of_object(old) == h5::kind_of_object(object), "its kind");
        expect(users_comment(old) == users_comment(object), "its comment");
        const precision::Notes record = record_for(input, path, options);
        const std::vector<std::string> names = attributes_to_copy(path, record, old, options);
        expect(names == attributes_beside(record, object), "its attributes");
        for (const std::string& name : names) {
            expect(same(h5::Elements(h5::open_attribute(old, name)),
                        h5::Elements(h5::open_attribute(object, name))),
                   "the attribute " + quote(name));
        }
        if (h5::kind_of_object(old) == H5I_DATASET) {
            compare_datasets(path);
        } else if (h5::kind_of_object(old) == H5I_DATATYPE) {
            expect(h5::describe(old) == h5::describe(object), "its type");
        }
    }
};

}  // namespace

void verify_structure(const Input& input, const h5::ListedFile& original, const Input& copy,
                      const Settings& options) {
    const Comparison comparison{input, original, copy, h5::ListedFile(copy.id()), options};
    expect(original.table.links == comparison.copy.table.links, "its links");
    for (const h5::Link& link : original.table.links) {
        if (link.is_first_to_object()) {
            concerning(link.path, [&] { comparison.compare_objects(link.path); });
        }
    }
}

}  // namespace cistern::repacking
