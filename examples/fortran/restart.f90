!> A time loop that writes checkpoints, and continues from the newest sound one.
module restart_state
  use, intrinsic :: iso_fortran_env, only: real64
  use cistern
  implicit none
  integer, parameter :: cells = 1000
  real(real64), allocatable :: u(:)  ! With the bounds of this rank's cells.

contains

  subroutine load(file, stat)
    type(cistern_reader), intent(in) :: file
    integer, intent(out) :: stat

    call file%read_into("u", u, cistern_placed([cells], lbound(u)), stat=stat)
  end subroutine

end module

program restart
  use mpi_f08
  use restart_state
  implicit none
  type(cistern_collector) :: out
  type(cistern_writer) :: step
  type(cistern_clock) :: clock
  logical :: must_write, must_stop
  integer :: rank, ranks, now, last

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  allocate (u(cells * rank / ranks + 1:cells * (rank + 1) / ranks), source=0.0_real64)

  call clock%open(MPI_COMM_WORLD, "clock = {every = '30min', signals = ['USR1', 'TERM']}")
  call out%open(MPI_COMM_WORLD, "out/restart", cistern_create, '{"keep_last": 2}')
  call out%restore(load, now)
  if (now == cistern_none) now = 0
  last = now + 50
  do while (now < last)
    u = u + 1
    now = now + 1
    call clock%poll(must_write, must_stop)
    if (must_write .or. now == last) then
      call out%begin(now, step)
      call step%write("u", u, cistern_placed([cells], lbound(u)))
      call step%commit()
    end if
    if (must_stop) exit
  end do
  call out%close()
  call clock%close()
  call MPI_Finalize()
end program
