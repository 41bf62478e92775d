!> All input and output of `heat-fortran`: openPMD files that also serve for restarts, and a
!> history.
module heat_checkpoint
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use cistern
  use heat_model
  implicit none
  private
  public :: box, now, save, record, load

  type(domain) :: box
  type(state) :: now

  real(real64), parameter :: cell_metres = 1e-3_real64, step_seconds = 0.05_real64
  character, parameter :: axis_names(3) = ["x", "y", "z"]
  type(cistern_quantity), parameter :: kelvin = cistern_quantity(temperature=1)

contains

  real(real64) function seconds()
    seconds = real(now%step, real64) * step_seconds
  end function

  !> Collective. Writes the iteration `now%step`, in the background.
  subroutine save(series)
    type(cistern_collector), intent(in) :: series
    type(cistern_writer) :: step
    type(cistern_species) :: tracers
    type(cistern_grid) :: grid
    integer :: axis

    grid%axes = [(cistern_axis(axis_names(axis), position=0.5_real64), axis=1, 3)]
    grid%unit_si = cell_metres
    call series%begin(now%step, step)
    call step%set_time(seconds(), "s")
    call cistern_openpmd_describe(step, seconds(), step_seconds, 1.0_real64)
    associate (lo => box%first, hi => box%last)
      call cistern_openpmd_put_mesh(step, "temperature", &
                                    now%temperature(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), &
                                    cistern_placed(box%cells, lo), grid, kelvin)
    end associate

    call tracers%begin(step, "tracers", size(now%tracers), cell_metres)
    call tracers%put(step, "id", now%tracers%id, options="store_as = 'uint64'")
    call tracers%put(step, "hottest", now%tracers%hottest, kelvin)
    do axis = 1, 3
      call tracers%put_position(step, axis_names(axis), now%tracers%position(axis))
    end do
    call tracers%write_patches(step, [size(now%tracers)], axis_names, &
                               reshape(real(box%first - 1, real64), [3, 1]), &
                               reshape(real(box%last, real64), [3, 1]))
    call tracers%free()
    call step%commit_async()  ! The data was copied, so the simulation may go on.
    if (box%rank == 0) print "(a, i0, a)", "writing out/heat_", now%step, ".h5"
  end subroutine

  !> Collective. Adds the row of `now%step`: its time, and the extremes of its temperature.
  subroutine record(extremes)
    type(cistern_history), intent(in) :: extremes
    real(real64) :: coldest, hottest

    associate (lo => box%first, hi => box%last)
      coldest = minval(now%temperature(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
      hottest = maxval(now%temperature(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    end associate
    call MPI_Allreduce(MPI_IN_PLACE, coldest, 1, MPI_REAL8, MPI_MIN, box%comm)
    call MPI_Allreduce(MPI_IN_PLACE, hottest, 1, MPI_REAL8, MPI_MAX, box%comm)
    call extremes%add(now%step, ["time   ", "coldest", "hottest"], [seconds(), coldest, hottest])
  end subroutine

  !> Local. Reads this rank's part of an iteration, whatever number of ranks wrote it.
  subroutine load(file, stat)
    type(cistern_reader), intent(in) :: file
    integer, intent(out) :: stat
    integer(int64), allocatable :: rows(:, :)
    integer :: i

    associate (lo => box%first, hi => box%last)
      call file%read_into("meshes/temperature", &
                          now%temperature(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), &
                          cistern_placed(box%cells, lo), stat)
      if (stat /= 0) return
      call cistern_openpmd_rows_near(file, "tracers", axis_names, real(lo - 1, real64), &
                                     real(hi, real64), rows, stat)
    end associate
    now%tracers = [tracer ::]
    do i = 1, size(rows, 2)
      if (stat == 0) call load_tracers(file, rows(1, i), rows(2, i), stat)
    end do
  end subroutine

  !> Of the tracers from `first` to `last`, keeps those that lie in this rank's cells.
  subroutine load_tracers(file, first, last, stat)
    type(cistern_reader), intent(in) :: file
    integer(int64), intent(in) :: first, last
    integer, intent(out) :: stat
    character(*), parameter :: group = "particles/tracers/"
    type(tracer), allocatable :: near(:)
    type(cistern_block) :: rows
    integer :: axis, i

    allocate (near(last - first + 1))
    rows = cistern_placed(file%shape(group//"id", stat), [first])
    if (stat == 0) call file%read_into(group//"id", near%id, rows, stat)
    if (stat == 0) call file%read_into(group//"hottest", near%hottest, rows, stat)
    do axis = 1, 3
      if (stat == 0) call file%read_into(group//"position/"//axis_names(axis), &
                                         near%position(axis), rows, stat)
    end do
    if (stat /= 0) return
    now%tracers = [now%tracers, &
                   pack(near, [(all(owns(box, [1, 2, 3], near(i)%position)), i=1, size(near))])]
  end subroutine

end module
