!> Runs the tests that its argument names. Those that start with `stop` must not return.
program main
  use arguments, only: test_arguments
  use checks
  use errors, only: test_errors
  use histories, only: test_histories
  use leaks, only: test_leaks
  use memory, only: test_memory
  use meshes, only: test_meshes
  use placements, only: test_placements
  use series, only: test_series
  use types, only: test_types
  implicit none
  type(cistern_collector) :: out
  type(cistern_writer) :: step
  type(cistern_reader) :: file
  character(40) :: which
  integer :: provided

  call get_command_argument(1, which)
  if (which == "stop-without-mpi") call file%open("missing.h5")
  call out%open(MPI_COMM_WORLD, "out/early", cistern_create, stat=stat, errmsg=message)
  call check_error(cistern_error_usage, "MPI")
  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  select case (which)
  case ("all")
    call test_placements()
    call test_types()
    call test_meshes()
    call test_series()
    call test_histories()
    call test_errors()
  case ("arguments")
    call test_arguments()
  case ("leaks")
    call test_leaks(200)
  case ("memory")
    call test_memory()
  case ("stop-in-write")
    call out%open(MPI_COMM_WORLD, "out/stop", cistern_create)
    call out%begin(1, step)
    call step%write("a", [1], cistern_placed([2], [1 - me]), errmsg=message)
    print *, "went on"
  case ("stop-in-read")
    call out%open(MPI_COMM_WORLD, "out/stop", cistern_create)
    call out%begin(2, step)
    call step%commit()
    call out%read(2, file)
    if (me == 1) write (error_unit, *) file%shape("missing")
    call MPI_Barrier(MPI_COMM_WORLD)
    print *, "went on"
  case default
    error stop "there is no such test"
  end select
  call MPI_Finalize()
  if (failures > 0) error stop 1
end program
