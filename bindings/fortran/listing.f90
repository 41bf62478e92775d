!> A series of iterations, for programs without MPI.
module cistern_listing
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use cistern_c_reader
  use cistern_collecting, only: cistern_none
  use cistern_errors, only: finish
  use cistern_inquiry, only: attach_reader, c_threads, c_unchecked
  use cistern_integers, only: integer_of
  use cistern_lists, only: c_list, take_integers
  use cistern_reading, only: cistern_reader
  use cistern_text, only: c_text, take_text
  implicit none
  private
  public :: cistern_series

  !> Its calls are as the collector's of the same names, but local. Each looks at the disk afresh.
  type :: cistern_series
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: open => open_series
    procedure :: close => close_series
    procedure :: read => open_iteration
    procedure :: iterations, latest, wait_for_next, remove, file_name
  end type

contains

  !> The series need not exist yet. `threads` is as for a reader's `open`.
  subroutine open_series(self, name, stat, errmsg, threads, unchecked)
    class(cistern_series), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer, intent(in), optional :: threads
    logical, intent(in), optional :: unchecked

    call self%close()
    call finish(int(c_series_open(c_text(name), c_threads(threads), c_unchecked(unchecked), &
                                  self%handle)), stat, errmsg)
  end subroutine

  subroutine close_series(self)
    class(cistern_series), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_series_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine open_iteration(self, iteration, file, stat, errmsg)
    class(cistern_series), intent(in) :: self
    class(*), intent(in) :: iteration
    type(cistern_reader), intent(inout) :: file
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    type(c_ptr) :: handle
    integer :: status

    status = 0
    handle = c_null_ptr
    number = integer_of(iteration, "iteration", status)
    if (status == 0) status = c_series_open_iteration(self%handle, number, handle)
    call attach_reader(file, handle, 0, 0)
    call finish(status, stat, errmsg)
  end subroutine

  function iterations(self, stat, errmsg)
    class(cistern_series), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: iterations(:)
    type(c_list) :: list

    call finish(int(c_series_iterations(self%handle, list%address, list%count)), stat, errmsg)
    iterations = take_integers(list)
  end function

  integer(int64) function latest(self, stat, errmsg)
    class(cistern_series), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    status = c_series_latest(self%handle, latest)
    if (status /= 0) latest = cistern_none
    call finish(status, stat, errmsg)
  end function

  integer(int64) function wait_for_next(self, after, seconds, stat, errmsg) result(next)
    class(cistern_series), intent(in) :: self
    class(*), intent(in) :: after
    real(real64), intent(in) :: seconds
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    number = integer_of(after, "after", status)
    if (status == 0) status = c_series_wait_for_next(self%handle, number, seconds, next)
    if (status /= 0) next = cistern_none
    call finish(status, stat, errmsg)
  end function

  subroutine remove(self, iteration, stat, errmsg)
    class(cistern_series), intent(in) :: self
    class(*), intent(in) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    number = integer_of(iteration, "iteration", status)
    if (status == 0) status = c_series_remove_iteration(self%handle, number)
    call finish(status, stat, errmsg)
  end subroutine

  !> The file that holds, or would hold, an iteration.
  function file_name(self, iteration, stat, errmsg) result(path)
    class(cistern_series), intent(in) :: self
    class(*), intent(in) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: path
    integer(int64) :: number
    type(c_ptr) :: address
    integer :: status

    status = 0
    address = c_null_ptr
    number = integer_of(iteration, "iteration", status)
    if (status == 0) status = c_series_file(self%handle, number, address)
    call take_text(address, path)
    call finish(status, stat, errmsg)
  end function

end module
