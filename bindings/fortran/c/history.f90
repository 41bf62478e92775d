!> What the binding calls of cistern/c/history.h.
module cistern_c_history
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function c_open_history(collector, name, history) &
      bind(C, name="cistern_open_history")
      import
      type(c_ptr), value :: collector
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: history
    end function

    integer(c_int) function c_history_add(history, iteration, count, columns, values) &
      bind(C, name="cistern_history_add")
      import
      type(c_ptr), value :: history
      integer(c_int64_t), value :: iteration
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: columns(*)
      real(c_double), intent(in) :: values(*)
    end function

    integer(c_int) function c_history_reject(history, reason) &
      bind(C, name="cistern_history_reject")
      import
      type(c_ptr), value :: history
      character(kind=c_char), intent(in) :: reason(*)
    end function

    integer(c_int) function c_history_free(history) bind(C, name="cistern_history_free")
      import
      type(c_ptr), value :: history
    end function
  end interface

end module
