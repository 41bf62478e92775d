!> Stirred heat with tracers: `mpirun -n 4 heat-fortran [STEPS [CELLS [LAST]]]`.
!>
!> Takes STEPS steps, but none beyond step LAST, in a box of CELLS x CELLS x CELLS/4 cells. It
!> writes out/heat_<step>.h5 every 100 steps, when its clock says so, and at the end. It continues
!> from the newest such file that is sound, on any number of ranks, also if the C++ `heat` wrote it.
!> out/heat.extremes.h5 gets a row for each step.
program heat
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  use cistern
  use heat_checkpoint
  use heat_model
  implicit none
  integer(int64), parameter :: output_interval = 100
  integer, parameter :: most_steps = 1000000000
  type(cistern_collector) :: series
  type(cistern_history) :: extremes
  type(cistern_clock) :: clock
  logical :: must_write, must_stop
  integer(int64) :: from, last
  integer :: provided, steps, cells

  steps = argument(1, 800, 0, most_steps)
  cells = argument(2, 128, 8, 4096)
  last = argument(3, most_steps, 0, most_steps)
  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call clock%open(MPI_COMM_WORLD, "clock.signals = ['USR1', 'TERM']")
  box = make_domain([cells, cells, cells / 4])
  call series%open(box%comm, "out/heat", cistern_create, '{"keep_last": 3, "keep_every": 100}')

  now = initial_state(box)
  call series%restore(load, from)
  call series%history("extremes", extremes)
  if (from == cistern_none) then
    call record(extremes)
    call save(series)
  else
    now%step = from
    if (box%rank == 0) print "(a, i0, a)", "continuing from out/heat_", from, ".h5"
  end if

  last = min(last, now%step + steps)
  must_stop = .false.
  do while (now%step < last .and. .not. must_stop)
    call advance(box, now)
    call record(extremes)
    call clock%poll(must_write, must_stop)
    if (must_write .or. mod(now%step, output_interval) == 0 .or. now%step == last) call save(series)
  end do
  call series%close()
  call extremes%free()
  call clock%close()
  call MPI_Comm_free(box%comm)
  call MPI_Finalize()

contains

  integer function argument(position, default, least, most)
    integer, intent(in) :: position, default, least, most
    character(32) :: text
    integer :: status

    argument = default
    if (position > command_argument_count()) return
    call get_command_argument(position, text)
    read (text, "(i32)", iostat=status) argument
    if (status /= 0 .or. argument < least .or. argument > most) then
      error stop "usage: heat-fortran [STEPS [CELLS [LAST]]], with 8 to 4096 CELLS"
    end if
  end function

end program
