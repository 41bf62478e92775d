!> No section is copied: the peak of this process's memory grows by much less than one.
module memory
  use checks
  implicit none
  private
  public :: test_memory

  type :: particle
    integer :: id
    real(real64) :: x
  end type

contains

  subroutine test_memory()
    integer, parameter :: nx = 300, ny = 250, nz = 200  ! 120 MB
    type(cistern_collector) :: out
    type(cistern_writer) :: step
    type(cistern_reader) :: file
    real(real64), allocatable, target :: t(:, :, :)
    type(particle), allocatable, target :: p(:)
    real(real64), pointer :: x(:), section(:, :, :)
    integer :: before

    allocate (t(0:nx + 1, 0:ny + 1, 0:nz + 1), source=1.0_real64)
    allocate (p(nx * ny * nz), source=particle(0, 2))
    x => p%x
    section => t(nx:1:-1, 1:ny, nz:1:-1)
    call out%open(MPI_COMM_WORLD, "out/memory", cistern_create)
    before = peak_megabytes()
    call out%begin(0, step)
    call step%write("interior", t(1:nx, 1:ny, 1:nz), cistern_tiled([1, 1, 1]))
    call check_peak("an interior")
    call step%write("reversed", t(nx:1:-1, 1:ny, nz:1:-1))
    call check_peak("a reversed section")
    call step%put("borrowed", cistern_borrow(section))
    call step%write("x", cistern_borrow(x))
    call step%commit()
    call check_peak("what is borrowed")

    call out%read(0, file)
    t = 0
    p%x = 0
    call file%read_into("interior", t(1:nx, ny:1:-1, 1:nz))
    call file%read_into("x", cistern_borrow(x))
    call check_peak("reads")
    call check(nint(sum(t)) == size(p) .and. nint(sum(p%x)) == 2 * size(p), "what was read")
    call file%close()
    call out%remove(0)
    call out%close()

  contains

    subroutine check_peak(what)
      character(*), intent(in) :: what
      integer :: growth

      growth = peak_megabytes() - before
      print "(a, ': ', i0, ' MB more')", what, growth
      call check(growth < 60, "the peak of memory after "//what)
    end subroutine

  end subroutine

  integer function peak_megabytes()
    character(200) :: line
    integer :: unit

    open (newunit=unit, file="/proc/self/status", action="read")
    line = ""
    do while (line(:6) /= "VmHWM:")
      read (unit, "(a)") line
    end do
    close (unit)
    read (line(8:), *) peak_megabytes
    peak_megabytes = peak_megabytes / 1000
  end function

end module
