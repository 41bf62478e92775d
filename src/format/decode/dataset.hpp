/// \file
/// All that a dataset's header says about its elements.
#pragma once

#include "format/decode/datatype.hpp"
#include "format/decode/filters.hpp"
#include "format/decode/layout.hpp"

namespace cistern::format::decode {

/// The Fill Value message, old or new (specification IV.A.2.e and IV.A.2.f).
struct Fill {
    Piece element;  ///< As stored. No bytes stand for zeros.
    /// The writer does not put it into new storage, so unwritten elements have no defined value.
    bool is_never_written = false;
};

struct Dataset {
    Datatype type;
    Dataspace space;  ///< Its elements take at most `limits::dataset_bytes`.
    Layout layout = {};
    Filters filters = {};
    Fill fill = {};
};

/// \pre The object's kind is `dataset`.
[[nodiscard]] Dataset read_dataset(const Object& object);

/// Of a dataset or a committed type.
[[nodiscard]] Datatype datatype_of(const Object& object);

}  // namespace cistern::format::decode
