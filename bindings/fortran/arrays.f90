!> Where the elements of an array of any type and rank lie in memory.
!>
!> Arrays arrive as `type(*)`, and single values as `class(*)`. Do not swap them: gfortran gives a
!> `class(*)` or `pointer` dummy the wrong address for `p(:)%x`, and a `type(*)` dummy the wrong
!> length for a single string. It also crashes if an absent `type(*)` array is passed on.
!>
!> A text that comes after such an array, as `options` and `errmsg` do, must be `class(*)`. For an
!> array of strings gfortran 12 passes one hidden length too many, so that each later `character(*)`
!> dummy would get the length of the one before it.
module cistern_arrays
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use cistern_errors, only: fail
  implicit none
  private
  public :: cistern_borrowed, borrowed_from
  public :: layout, describe, inspect, inspect_single, shape_of, is_dense, gather, scatter

  ! These three are repeated in descriptor.c.
  integer, parameter :: max_rank = 15
  enum, bind(C)
    enumerator :: is_nothing, is_other, is_integer, is_real, is_complex, is_logical
    enumerator :: is_character, is_derived, is_foreign
  end enum
  type, bind(C) :: layout
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int) :: category = is_nothing
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: shape(max_rank) = 0
    integer(c_int64_t) :: stride_bytes(max_rank) = 0
  end type
  public :: is_integer, is_real, is_complex, is_logical, is_character

  !> Tells a `cistern_borrowed` from the other derived types that a `type(*)` may be.
  integer(c_int64_t), parameter :: borrowed_mark = int(z'4369737465726E42', c_int64_t)

  !> Stands for the target of a pointer, wherever values are written or read into.
  type, bind(C) :: cistern_borrowed
    private
    integer(c_int64_t) :: mark = borrowed_mark
    type(layout) :: array
  end type

  interface
    subroutine describe(values, array) bind(C, name="cistern_fortran_describe")
      import
      type(*), target :: values(..)
      type(layout), intent(inout) :: array
    end subroutine

    integer(c_int) function code_of(value) bind(C, name="cistern_fortran_type_code")
      import
      type(*), intent(in) :: value(..)
    end function

    !> Copies the elements to `dense`, in array element order.
    subroutine gather(array, dense) bind(C, name="cistern_fortran_gather")
      import
      type(layout), intent(in) :: array
      type(c_ptr), value :: dense
    end subroutine

    !> Copies them back.
    subroutine scatter(array, dense) bind(C, name="cistern_fortran_scatter")
      import
      type(layout), intent(in) :: array
      type(c_ptr), value :: dense
    end subroutine
  end interface

contains

  !> For descriptor.c: what this compiler means by a descriptor's code for a type.
  integer(c_int) function category_of(code) bind(C, name="cistern_fortran_category")
    integer(c_int), value :: code

    if (any(code == [code_of(0.0_real64), code_of(0.0_real32)])) then
      category_of = is_real
    else if (any(code == [code_of(0_int8), code_of(0_int16), code_of(0_int32), &
                          code_of(0_int64)])) then
      category_of = is_integer
    else if (any(code == [code_of((0.0_real64, 0)), code_of((0.0_real32, 0))])) then
      category_of = is_complex
    else if (any(code == [code_of(.true._int8), code_of(.true._int16), code_of(.true._int32), &
                          code_of(.true._int64)])) then
      category_of = is_logical
    else
      category_of = is_other
    end if
  end function

  !> A `mold` tells the type. After `x => p%x`, gfortran may describe `x` as of the type of `p`.
  type(cistern_borrowed) function borrowed_from(values, mold) result(borrowed)
    type(*), target :: values(..)
    class(*), intent(in), optional :: mold
    type(layout) :: element
    integer :: status

    call describe(values, borrowed%array)
    if (.not. present(mold)) return
    status = 0
    call inspect_single(mold, element, status)
    borrowed%array%category = element%category
    borrowed%array%element_bytes = element%element_bytes
  end function

  !> Finds the layout of `values`, or of what they stand for if they are a `cistern_borrowed`.
  subroutine inspect(values, array, status, is_borrowed)
    type(*), target :: values(..)
    type(layout), intent(out) :: array
    integer, intent(inout) :: status
    logical, intent(out), optional :: is_borrowed
    type(cistern_borrowed), pointer :: borrowed
    type(cistern_borrowed) :: mold
    logical :: was_borrowed

    call describe(values, array)
    was_borrowed = .false.
    if (array%category == is_derived .and. array%rank == 0 .and. c_associated(array%address) .and. &
        array%element_bytes == c_sizeof(mold)) then
      call c_f_pointer(array%address, borrowed)
      was_borrowed = borrowed%mark == borrowed_mark
      if (was_borrowed) array = borrowed%array
    end if
    if (present(is_borrowed)) is_borrowed = was_borrowed

    if (array%rank == 0 .and. .not. was_borrowed) then
      ! gfortran describes a string that is not a variable as an integer of one byte.
      if (array%category == is_character .or. &
          (array%category == is_integer .and. array%element_bytes == 1)) then
        call fail(status, "expected a string or a one-byte integer as an array, such as [value]")
      end if
    else if (array%rank > 0 .and. .not. was_borrowed) then
      if (array%shape(array%rank) == -1) then
        call fail(status, "the array has an assumed size, or a last extent of -1 as in " &
                  //"a(2:0); give a section a(1:n), with n of 0 or more")
      end if
    end if
    array%shape = max(array%shape, 0_int64)
    call check_type(array, status)
  end subroutine

  subroutine inspect_single(value, array, status)
    class(*), target :: value
    type(layout), intent(out) :: array
    integer, intent(inout) :: status

    array%category = is_other
    select type (value)
    type is (integer(int8));   call describe(value, array)
    type is (integer(int16));  call describe(value, array)
    type is (integer(int32));  call describe(value, array)
    type is (integer(int64));  call describe(value, array)
    type is (real(real32));    call describe(value, array)
    type is (real(real64));    call describe(value, array)
    type is (complex(real32)); call describe(value, array)
    type is (complex(real64)); call describe(value, array)
    type is (logical(int8));   call describe(value, array)
    type is (logical(int16));  call describe(value, array)
    type is (logical(int32));  call describe(value, array)
    type is (logical(int64));  call describe(value, array)
    type is (character(*))
      array = layout(c_null_ptr, len(value, int64), is_character)
      if (len(value) > 0) array%address = c_loc(value(1:1))
    end select
    call check_type(array, status)
  end subroutine

  subroutine check_type(array, status)
    type(layout), intent(in) :: array
    integer, intent(inout) :: status

    if (array%category == is_nothing) then
      call fail(status, "the borrowed pointer is not associated")
    else if (array%category == is_foreign) then
      call fail(status, "the module was built with another compiler's ISO_Fortran_binding.h")
    else if (array%category == is_derived) then
      call fail(status, "expected an intrinsic type; give each component of a derived type alone")
    else if (array%category == is_other) then
      call fail(status, "expected integers or logicals of up to 8 bytes, real or complex " &
                //"numbers of kind real32 or real64, or default characters")
    else if (.not. c_associated(array%address) .and. array%element_bytes > 0 .and. &
             all(shape_of(array) > 0)) then
      call fail(status, "the array is not allocated")
    end if
  end subroutine

  pure function shape_of(array)
    type(layout), intent(in) :: array
    integer(int64) :: shape_of(array%rank)

    shape_of = array%shape(:array%rank)
  end function

  !> Whether the elements follow each other without gaps.
  pure logical function is_dense(array)
    type(layout), intent(in) :: array
    integer :: axis

    is_dense = .true.
    if (any(shape_of(array) == 0)) return
    do axis = 1, array%rank
      if (array%shape(axis) == 1) cycle
      if (array%stride_bytes(axis) /= array%element_bytes * product(array%shape(:axis - 1))) then
        is_dense = .false.
      end if
    end do
  end function

end module
