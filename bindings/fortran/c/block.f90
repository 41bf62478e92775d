!> What the binding calls of cistern/c/block.h and cistern/c/type.h.
!>
!> Here and in the files beside it, each function has its own interface body. With a shared one,
!> as in `procedure(body), bind(C)`, gfortran 12 loses the attribute `value` in some calls.
module cistern_c_block
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function c_block_flatten(handle) bind(C, name="cistern_block_flatten")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_block_share(handle) bind(C, name="cistern_block_share")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_block_along(handle, axis) bind(C, name="cistern_block_along")
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: axis
    end function

    integer(c_int) function c_block_free(handle) bind(C, name="cistern_block_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_type_free(handle) bind(C, name="cistern_type_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_scalar(block) bind(C, name="cistern_scalar")
      import
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_joined(axes, shape, block) bind(C, name="cistern_joined")
      import
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_tiled(axes, grid, shape, block) bind(C, name="cistern_tiled")
      import
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: grid(*), shape(*)
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_block_at(block, axes, coordinates) bind(C, name="cistern_block_at")
      import
      type(c_ptr), value :: block
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: coordinates(*)
    end function

    integer(c_int) function c_placed(axes, global, offset, shape, block) &
      bind(C, name="cistern_placed")
      import
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: global(*), offset(*), shape(*)
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_indexed(rows, count, ids, row_axes, row_shape, block) &
      bind(C, name="cistern_indexed")
      import
      integer(c_int64_t), value :: rows
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: ids(*), row_shape(*)
      integer(c_int), value :: row_axes
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_rows_of(rows, row_axes, row_shape, block) &
      bind(C, name="cistern_rows_of")
      import
      type(c_ptr), value :: rows
      integer(c_int), value :: row_axes
      integer(c_int64_t), intent(in) :: row_shape(*)
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_type_string(bytes, type) bind(C, name="cistern_type_string")
      import
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: type
    end function

    integer(c_int) function c_type_strided(element, axes, shape, stride_bytes, type) &
      bind(C, name="cistern_type_strided")
      import
      type(c_ptr), value :: element
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: shape(*), stride_bytes(*)
      type(c_ptr), intent(out) :: type
    end function

    integer(c_int) function c_type_name(type, name) bind(C, name="cistern_type_name")
      import
      type(c_ptr), value :: type
      type(c_ptr), intent(out) :: name
    end function
  end interface

end module
