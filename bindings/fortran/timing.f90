!> Deciding when to write a checkpoint, and when to stop.
module cistern_timing
  use, intrinsic :: iso_c_binding
  use cistern_c_collector, only: c_clock_free, c_clock_open_f, c_clock_poll
  use cistern_errors, only: finish
  use cistern_mpi, only: MPI_Comm
  use cistern_text, only: c_text
  implicit none
  private
  public :: cistern_clock

  type :: cistern_clock
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: open_mpi, open_mpi_f08
    generic :: open => open_mpi, open_mpi_f08
    procedure :: close => close_clock
    procedure :: poll
  end type

contains

  !> Collective. Of the `options`, the table `clock` counts, as in `clock.every = '30min'`.
  subroutine open_mpi(self, comm, options, stat, errmsg)
    class(cistern_clock), intent(inout) :: self
    integer, intent(in) :: comm
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%close()
    call finish(int(c_clock_open_f(int(comm, c_int), c_text(options), self%handle)), stat, errmsg)
  end subroutine

  subroutine open_mpi_f08(self, comm, options, stat, errmsg)
    class(cistern_clock), intent(inout) :: self
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call open_mpi(self, comm%MPI_VAL, options, stat, errmsg)
  end subroutine

  !> Collective, once after each step. `stop` never comes without `write`.
  subroutine poll(self, write, stop, stat, errmsg)
    class(cistern_clock), intent(in) :: self
    logical, intent(out) :: write, stop
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: due(2)
    integer :: status

    status = c_clock_poll(self%handle, due(1), due(2))
    if (status /= 0) due = 0
    write = due(1) /= 0
    stop = due(2) /= 0
    call finish(status, stat, errmsg)
  end subroutine

  !> Local. Restores the earlier signal handlers. May be repeated.
  subroutine close_clock(self)
    class(cistern_clock), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_clock_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

end module
