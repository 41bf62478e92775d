!> Where an iteration's bytes and time went.
module cistern_statistics
  use, intrinsic :: iso_c_binding
  use cistern_c_collector, only: c_phase_time, c_stats
  implicit none
  private
  public :: cistern_phase, cistern_stats, get_stats

  type :: cistern_phase
    real(c_double) :: seconds = 0          !< On this rank.
    real(c_double) :: slowest_seconds = 0  !< On the rank that took longest.
    integer(c_int) :: slowest_rank = 0
  end type

  type :: cistern_stats
    integer(c_int64_t) :: bytes_in = 0      !< Given by all ranks.
    integer(c_int64_t) :: bytes_stored = 0  !< The same data in the file, without metadata.
    integer(c_int64_t) :: rounds = 0
    type(cistern_phase) :: wait = cistern_phase(), plan = cistern_phase(), &
                           compress = cistern_phase(), metadata = cistern_phase(), &
                           write = cistern_phase(), publish = cistern_phase()
  end type

contains

  subroutine get_stats(collector, stats, status)
    type(c_ptr), intent(in) :: collector
    type(cistern_stats), intent(out) :: stats
    integer, intent(out) :: status
    type(cistern_phase) :: phases(0:5)
    integer(c_int) :: i

    status = c_stats(collector, stats%bytes_in, stats%bytes_stored, stats%rounds)
    do i = 0, 5
      if (status == 0) status = c_phase_time(collector, i, phases(i)%seconds, &
                                             phases(i)%slowest_seconds, phases(i)%slowest_rank)
    end do
    stats = cistern_stats(stats%bytes_in, stats%bytes_stored, stats%rounds, phases(0), phases(1), &
                          phases(2), phases(3), phases(4), phases(5))
    if (status /= 0) stats = cistern_stats()
  end subroutine

end module
