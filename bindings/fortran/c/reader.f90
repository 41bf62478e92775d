!> What the binding calls of cistern/c/reader.h.
module cistern_c_reader
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: max_axes = 32

  interface
    integer(c_int) function c_open_file(name, threads, unchecked, handle) &
      bind(C, name="cistern_open_file_with")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: threads, unchecked
      type(c_ptr), intent(out) :: handle
    end function

    integer(c_int) function c_series_open(name, threads, unchecked, handle) &
      bind(C, name="cistern_series_open_with")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: threads, unchecked
      type(c_ptr), intent(out) :: handle
    end function

    integer(c_int) function c_reader_free(handle) bind(C, name="cistern_reader_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_series_free(handle) bind(C, name="cistern_series_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_datasets(handle, list, count) bind(C, name="cistern_datasets")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_groups(handle, list, count) bind(C, name="cistern_groups")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_series_iterations(handle, list, count) &
      bind(C, name="cistern_series_iterations")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_contains(reader, name, found) bind(C, name="cistern_contains")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(out) :: found
    end function

    integer(c_int) function c_dataset_shape(reader, name, axes, shape) &
      bind(C, name="cistern_dataset_shape")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(out) :: axes
      integer(c_int64_t), intent(out) :: shape(*)
    end function

    integer(c_int) function c_dataset_type(reader, name, type) bind(C, name="cistern_dataset_type")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: type
    end function

    integer(c_int) function c_dataset_dimensions(reader, name, names, count) &
      bind(C, name="cistern_dataset_dimensions")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: names
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_read(reader, name, type, data, count, block) &
      bind(C, name="cistern_read")
      import
      type(c_ptr), value :: reader, type, data, block
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_read_strings(reader, name, axes, offset, shape, strings, count) &
      bind(C, name="cistern_read_strings")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: offset(*), shape(*)
      type(c_ptr), intent(out) :: strings
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_attributes(reader, path, names, count) &
      bind(C, name="cistern_attributes")
      import
      type(c_ptr), value :: reader, path
      type(c_ptr), intent(out) :: names
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_attribute_shape(reader, path, name, axes, shape) &
      bind(C, name="cistern_attribute_shape")
      import
      type(c_ptr), value :: reader, path
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(out) :: axes
      integer(c_int64_t), intent(out) :: shape(*)
    end function

    integer(c_int) function c_read_attribute(reader, path, name, type, values, count) &
      bind(C, name="cistern_read_attribute")
      import
      type(c_ptr), value :: reader, path, type, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_read_string_attribute(reader, path, name, text) &
      bind(C, name="cistern_read_string_attribute")
      import
      type(c_ptr), value :: reader, path
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function c_series_latest(series, iteration) bind(C, name="cistern_series_latest")
      import
      type(c_ptr), value :: series
      integer(c_int64_t), intent(out) :: iteration
    end function

    integer(c_int) function c_series_wait_for_next(series, after, timeout_seconds, iteration) &
      bind(C, name="cistern_series_wait_for_next")
      import
      type(c_ptr), value :: series
      integer(c_int64_t), value :: after
      real(c_double), value :: timeout_seconds
      integer(c_int64_t), intent(out) :: iteration
    end function

    integer(c_int) function c_series_open_iteration(series, iteration, reader) &
      bind(C, name="cistern_series_open_iteration")
      import
      type(c_ptr), value :: series
      integer(c_int64_t), value :: iteration
      type(c_ptr), intent(out) :: reader
    end function

    integer(c_int) function c_series_remove_iteration(series, iteration) &
      bind(C, name="cistern_series_remove_iteration")
      import
      type(c_ptr), value :: series
      integer(c_int64_t), value :: iteration
    end function

    integer(c_int) function c_series_file(series, iteration, path) &
      bind(C, name="cistern_series_file")
      import
      type(c_ptr), value :: series
      integer(c_int64_t), value :: iteration
      type(c_ptr), intent(out) :: path
    end function
  end interface

end module
