/// \file
/// Looking into an array of any type and rank, which Fortran cannot do itself.
///
/// The layout of a C descriptor belongs to the Fortran compiler, so the build names that compiler's
/// ISO_Fortran_binding.h in `CISTERN_DESCRIPTOR_HEADER`.

#include CISTERN_DESCRIPTOR_HEADER

#include <stdint.h>
#include <string.h>

// These three are repeated in arrays.f90.
enum { max_rank = 15 };
enum {
    is_other = 1,
    is_integer,
    is_real,
    is_complex,
    is_logical,
    is_character,
    is_derived,
    is_foreign
};
typedef struct {
    char* address;
    int64_t element_bytes;
    int category;
    int rank;
    int64_t shape[max_rank];
    int64_t stride_bytes[max_rank];
} layout;

/// In arrays.f90. The standard has no code for most logicals, and several for each integer. So the
/// compiler itself is asked which one it gives to a number or a logical of each kind.
int cistern_fortran_category(int type_code);

int cistern_fortran_type_code(const CFI_cdesc_t* value) { return (int)value->type; }

static int category_of(const CFI_cdesc_t* values) {
    if (values->type == CFI_type_char) {
        return is_character;
    }
    if (values->type == CFI_type_struct) {
        return is_derived;
    }
    return values->type == CFI_type_other ? is_other : cistern_fortran_category((int)values->type);
}

void cistern_fortran_describe(const CFI_cdesc_t* values, layout* array) {
    // Every compiler's descriptor starts with the address, the length and the version.
    if (values->version != CFI_VERSION) {
        array->category = is_foreign;
        return;
    }
    array->address = values->base_addr;
    array->element_bytes = (int64_t)values->elem_len;
    array->category = values->rank <= max_rank ? category_of(values) : is_other;
    array->rank = values->rank <= max_rank ? (int)values->rank : 0;
    for (int axis = 0; axis < array->rank; ++axis) {
        array->shape[axis] = values->dim[axis].extent;
        array->stride_bytes[axis] = values->dim[axis].sm;
    }
}

/// Copies the elements along the first `axes` axes, from `first` on, to or from `dense`. Returns
/// the end of what it has used of `dense`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the rank.
static char* copy_axes(const layout* array, int axes, char* first, char* dense, int to_dense) {
    if (axes == 0) {
        const size_t bytes = (size_t)array->element_bytes;
        memcpy(to_dense ? dense : first, to_dense ? first : dense, bytes);  // NOLINT(*insecureAPI*)
        return dense + bytes;
    }
    for (int64_t index = 0; index < array->shape[axes - 1]; ++index) {
        char* next = first + index * array->stride_bytes[axes - 1];
        dense = copy_axes(array, axes - 1, next, dense, to_dense);
    }
    return dense;
}

void cistern_fortran_gather(const layout* array, void* dense) {
    copy_axes(array, array->rank, array->address, dense, 1);
}

void cistern_fortran_scatter(const layout* array, void* dense) {
    copy_axes(array, array->rank, array->address, dense, 0);
}
