!> What the binding calls of cistern/c/writer.h.
module cistern_c_writer
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: keep_borrowed = 1, keep_copy = 2

  interface
    integer(c_int) function c_flush(step) bind(C, name="cistern_flush")
      import
      type(c_ptr), value :: step
    end function

    integer(c_int) function c_commit(step) bind(C, name="cistern_commit")
      import
      type(c_ptr), value :: step
    end function

    integer(c_int) function c_commit_async(step) bind(C, name="cistern_commit_async")
      import
      type(c_ptr), value :: step
    end function

    integer(c_int) function c_abandon(step) bind(C, name="cistern_abandon")
      import
      type(c_ptr), value :: step
    end function

    integer(c_int) function c_remove(step, text) bind(C, name="cistern_remove")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: text(*)
    end function

    integer(c_int) function c_remove_if_present(step, text) &
      bind(C, name="cistern_remove_if_present")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: text(*)
    end function

    integer(c_int) function c_set_time(step, time, units) bind(C, name="cistern_set_time")
      import
      type(c_ptr), value :: step
      real(c_double), value :: time
      character(kind=c_char), intent(in) :: units(*)
    end function

    integer(c_int) function c_reject(step, text) bind(C, name="cistern_reject")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: text(*)
    end function

    integer(c_int) function c_write(step, name, type, data, count, block, options) &
      bind(C, name="cistern_write")
      import
      type(c_ptr), value :: step, type, data, block
      character(kind=c_char), intent(in) :: name(*), options(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_put(step, name, type, data, count, block, options, keep) &
      bind(C, name="cistern_put")
      import
      type(c_ptr), value :: step, type, data, block
      character(kind=c_char), intent(in) :: name(*), options(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: keep
    end function

    integer(c_int) function c_declare(step, name, type, axes, shape, options) &
      bind(C, name="cistern_declare")
      import
      type(c_ptr), value :: step, type
      character(kind=c_char), intent(in) :: name(*), options(*)
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    integer(c_int) function c_resize(step, name, axes, shape) bind(C, name="cistern_resize")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    integer(c_int) function c_reuse(step, path, iteration) bind(C, name="cistern_reuse")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), value :: iteration
    end function

    integer(c_int) function c_tally(step, name, value, before, total, largest) &
      bind(C, name="cistern_tally")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
      integer(c_int64_t), intent(out) :: before, total, largest
    end function

    integer(c_int) function c_set_array_attribute(step, path, name, type, values, axes, shape) &
      bind(C, name="cistern_set_array_attribute")
      import
      type(c_ptr), value :: step, path, type, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    integer(c_int) function c_set_string_attribute(step, path, name, text) &
      bind(C, name="cistern_set_string_attribute")
      import
      type(c_ptr), value :: step, path
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function

    integer(c_int) function c_remove_attribute(step, path, name) &
      bind(C, name="cistern_remove_attribute")
      import
      type(c_ptr), value :: step, path
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_write_slice(step, name, type, data, count, block, cuts, cut_axes, &
                                          cut_indices, options) bind(C, name="cistern_write_slice")
      import
      type(c_ptr), value :: step, type, data, block
      character(kind=c_char), intent(in) :: name(*), options(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: cuts
      integer(c_int), intent(in) :: cut_axes(*)
      integer(c_int64_t), intent(in) :: cut_indices(*)
    end function

    integer(c_int) function c_write_coarsened(step, name, type, data, count, block, axes, &
                                              factors, options) &
      bind(C, name="cistern_write_coarsened")
      import
      type(c_ptr), value :: step, type, data, block
      character(kind=c_char), intent(in) :: name(*), options(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: factors(*)
    end function
  end interface

end module
