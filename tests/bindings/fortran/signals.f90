module own_handler
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), volatile :: last_handled = 0

contains

  subroutine note_signal(number) bind(c)
    integer(c_int), value :: number

    last_handled = number
  end subroutine

end module

!> Signals that gfortran's runtime handles by ending the process must lead to a checkpoint instead,
!> and the program's own handler must still be called.
program signals
  use mpi_f08
  use own_handler
  use cistern
  implicit none

  interface
    integer(c_int) function raise(number) bind(c)
      import :: c_int
      integer(c_int), value :: number
    end function

    type(c_funptr) function set_handler(number, handler) bind(c, name="signal")
      import :: c_int, c_funptr
      integer(c_int), value :: number
      type(c_funptr), value :: handler
    end function
  end interface

  integer(c_int), parameter :: sigquit = 3, sigterm = 15, sigxcpu = 24
  integer(c_int), parameter :: numbers(3) = [sigquit, sigxcpu, sigterm]
  type(cistern_clock) :: clock
  type(c_funptr) :: earlier
  logical :: is_due, must_stop
  integer :: me, which

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  earlier = set_handler(sigterm, c_funloc(note_signal))
  do which = 1, size(numbers)
    call clock%open(MPI_COMM_WORLD, "clock.signals = ['QUIT', 'XCPU', 'TERM']")
    call clock%poll(is_due, must_stop)
    if (must_stop) error stop "a stop without a signal"
    if (me == 1) then
      if (raise(numbers(which)) /= 0) error stop "cannot raise the signal"
    end if
    call clock%poll(is_due, must_stop)
    if (.not. (is_due .and. must_stop)) error stop "no last checkpoint"
    call clock%close()
  end do
  if (me == 1 .and. last_handled /= sigterm) error stop "the program's handler was not called"
  call MPI_Finalize()
end program
