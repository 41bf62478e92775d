!> A table with a row of numbers for each step of a run.
module cistern_histories
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use cistern_c_history
  use cistern_errors, only: fail, finish, last_message
  use cistern_formatting, only: decimal
  use cistern_integers, only: integer_of
  use cistern_text, only: c_text, c_texts
  implicit none
  private
  public :: cistern_history, open_history

  !> From the collector's `history`. Rows are buffered: they are written at the first `add` after
  !> 2 s, before every commit of the collector, and when that closes.
  type :: cistern_history
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: add_real32, add_real64
    !> Local, and only the rows of rank 0 count. Adds a row with `values(k)` in the column
    !> `columns(k)`. An `iteration` at or below the last one replaces the rows from there on. The
    !> collector's next collective call reports a bad row or a failed write, on all ranks.
    generic :: add => add_real32, add_real64
    procedure :: free
  end type

contains

  subroutine open_history(self, collector, name, status)
    type(cistern_history), intent(inout) :: self
    type(c_ptr), intent(in) :: collector
    character(*), intent(in) :: name
    integer, intent(out) :: status

    call self%free()
    status = c_open_history(collector, c_text(name), self%handle)
  end subroutine

  subroutine add_real64(self, iteration, columns, values, stat, errmsg)
    class(cistern_history), intent(in) :: self
    class(*), intent(in) :: iteration
    character(*), intent(in) :: columns(:)
    real(real64), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_texts), target :: names
    integer(int64) :: number
    integer :: status

    status = 0
    number = integer_of(iteration, "iteration", status)
    if (size(values) /= size(columns)) then
      call fail(status, "expected a value for each of "//decimal(size(columns, kind=int64)) &
                //" columns, received "//decimal(size(values, kind=int64)))
    end if
    if (status == 0) then
      call names%set(columns)
      status = c_history_add(self%handle, number, size(values, kind=c_size_t), names%items, values)
    else
      status = c_history_reject(self%handle, c_text(last_message()))
    end if
    call finish(status, stat, errmsg)
  end subroutine

  subroutine add_real32(self, iteration, columns, values, stat, errmsg)
    class(cistern_history), intent(in) :: self
    class(*), intent(in) :: iteration
    character(*), intent(in) :: columns(:)
    real(real32), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call add_real64(self, iteration, columns, real(values, real64), stat, errmsg)
  end subroutine

  !> Local. The rows stay with the collector. May be repeated.
  subroutine free(self)
    class(cistern_history), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_history_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

end module
