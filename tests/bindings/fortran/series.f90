!> Several iterations: background commits, access, restarts, the clock, and reading without MPI.
module series
  use checks
  implicit none
  private
  public :: test_series

  integer :: loaded(2), attempts = 0
  character(300) :: warning = ""

contains

  subroutine test_series()
    call write_iterations()
    call restore()
    call read_without_mpi()
    call poll_clock()
  end subroutine

  subroutine write_iterations()
    type(cistern_collector) :: out
    type(cistern_writer) :: step
    type(cistern_stats) :: stats
    integer :: i, found

    call out%open(MPI_COMM_WORLD, "out/series", cistern_create, "checksum = true")
    call out%restore(load, found)
    call check(found == cistern_none .and. attempts == 0, "a restore of nothing")
    do i = 10, 60, 10
      call out%begin(i, step)
      call step%put("u", [i, me])
      if (i == 10) call step%put("constant", [me])
      if (i == 20) call step%reuse("constant", 10)
      call step%set_attribute("u", "draft", 1)
      call step%commit_async()
    end do
    call out%wait()
    stats = out%stats()
    call check(stats%bytes_in == 32 .and. stats%rounds > 0 .and. stats%publish%seconds > 0, "stats")
    call out%remove_after(40)
    call out%remove(30_int64)
    call check(same(out%iterations(), [10, 20, 40]), "iterations")
    call check(out%wait_for_next(20, 0.0_real64) == 40, "wait_for_next")
    call check(out%wait_for_next(out%latest(), 0.0_real64) == cistern_none, "nothing is next")
    call out%close()

    call out%open(MPI_COMM_WORLD, "out/series", cistern_append)
    call out%begin(20, step)
    call step%write("appended", [me])
    call step%remove_attribute("u", "draft")
    call step%commit()
    call out%close()
  end subroutine

  subroutine restore()
    type(cistern_collector) :: out
    integer(int64) :: found
    real :: no_integer

    call cistern_set_warning_handler(note)
    call out%open(MPI_COMM_WORLD, "out/series", cistern_create)
    call out%restore(load, no_integer, stat, message)
    call check_common_error(cistern_error_usage, "expected an integer")
    call out%restore(load_missing, found, stat, message)
    call check_common_error(cistern_error_not_found, '"missing"')
    call out%restore(load_unsupported, found, stat, message)
    call check_common_error(cistern_error_unsupported, "too new")
    call out%restore(load, found)
    call check(found == 20 .and. attempts == 2 .and. all(loaded == [20, me]), "a restore")
    if (me == 0) call check(index(warning, "iteration 40 is damaged") > 0 .and. &
                            index(warning, "40 is no good") > 0, "the warning "//trim(warning))
    call out%close()
    call cistern_set_warning_handler()
  end subroutine

  subroutine load(file, status)
    type(cistern_reader), intent(in) :: file
    integer, intent(out) :: status
    integer(int64), allocatable :: offset(:), extents(:)

    attempts = attempts + 1
    call file%share("u", offset, extents)
    call file%read_into("u", loaded, cistern_placed([8], offset), status)
    if (me == 3 .and. loaded(1) == 40) status = cistern_fail(cistern_error_format, "40 is no good")
  end subroutine

  subroutine load_missing(file, status)
    type(cistern_reader), intent(in) :: file
    integer, intent(out) :: status

    status = 0
    if (me == 1) call file%read_into("missing", loaded, stat=status)
  end subroutine

  subroutine load_unsupported(file, status)
    type(cistern_reader), intent(in) :: file
    integer, intent(out) :: status

    status = 0
    if (file%contains("u")) then
      if (me == 1) status = cistern_fail(cistern_error_unsupported, "too new")
    end if
  end subroutine

  subroutine note(text)
    character(*), intent(in) :: text

    warning = text
  end subroutine

  subroutine read_without_mpi()
    type(cistern_series) :: run
    type(cistern_reader) :: file
    integer(int64), allocatable :: offset(:), extents(:)
    integer :: constant(4)

    call run%open("out/series", threads=2)
    call check(same(run%iterations(), [10, 20]), "a series' iterations")
    call check(run%wait_for_next(cistern_none, 0.0_real64) == 10, "a series' first")
    call run%read(run%latest(), file)
    call file%read_into("constant", constant)
    call check(all(constant == [0, 1, 2, 3]), "what was reused")
    call file%share("u", offset, extents, [4])
    call check(same([offset, extents], [1, 8]), "a share without a collector")
    call file%open(run%file_name(20))
    call check(file%contains("data/20/appended"), "a file by its name")
    call run%remove(77, stat, message)
    call check_error(cistern_error_not_found, "77")
    call file%close()
    call run%close()
  end subroutine

  subroutine poll_clock()
    type(cistern_clock) :: clock
    logical :: must_write, must_stop

    call clock%open(MPI_COMM_WORLD, "clock.every = 'often'", stat, message)
    call check_common_error(cistern_error_usage, "every")
    call clock%open(MPI_COMM_WORLD%MPI_VAL, "clock.every = '1h'")
    call clock%poll(must_write, must_stop)
    call check(.not. (must_write .or. must_stop), "a clock with time to spare")
    call clock%open(MPI_COMM_WORLD, "clock.stop_file = 'out/series_10.h5'")
    call clock%poll(must_write, must_stop)
    call check(must_write .and. must_stop, "a clock with a stop file")
    call clock%close()
  end subroutine

end module
