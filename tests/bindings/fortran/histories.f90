!> The time of an iteration, and a history that a second job continues.
module histories
  use checks
  implicit none
  private
  public :: test_histories

contains

  subroutine test_histories()
    type(cistern_reader) :: file
    real(real64), allocatable :: jobs(:)
    real(real64) :: time

    call run(0, 4)
    call run(2, 3)
    call file%open("out/timed.energy.h5")
    call file%read("job", jobs)
    call check(same(nint(jobs, int64), [0, 0, 2, 2]), "the rows of two jobs")
    call file%close()
    call file%open("out/timed_3.h5")
    call file%get_attribute("data/3", "time", time)
    call check(nint(2 * time) == 3, "the time")
    call file%close()
  end subroutine

  subroutine run(first, last)
    integer, intent(in) :: first, last
    type(cistern_collector) :: out
    type(cistern_history) :: energy
    type(cistern_writer) :: step
    integer :: id

    call out%open(MPI_COMM_WORLD, "out/timed", cistern_create)
    call out%history("energy", energy)
    do id = first, last
      call energy%add(id, ["time", "job "], [0.5 * id, real(first)])
    end do
    call energy%add(0_int64, ["time"], [1.0_real64, 2.0_real64])
    call out%wait(stat, message)
    call check_common_error(cistern_error_usage, "a value for each of 1 columns")

    call out%begin(last, step)
    call step%set_time(0.5 * last, "s")
    call step%commit()
    call out%close()
    call energy%free()
  end subroutine

end module
