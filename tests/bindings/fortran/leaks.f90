!> Many iterations, with their errors, leave the heap as it was.
module leaks
  use, intrinsic :: iso_c_binding, only: c_size_t
  use checks
  implicit none
  private
  public :: test_leaks

  type, bind(C) :: heap_figures
    integer(c_size_t) :: before(7), bytes_in_use, after(2)
  end type

  interface
    type(heap_figures) function mallinfo2() bind(C)
      import
    end function
  end interface

  type(cistern_collector) :: out
  type(cistern_writer) :: step
  type(cistern_reader) :: file

contains

  !> The smallest allocation takes 32 bytes, so one that each iteration forgets is noticed.
  subroutine test_leaks(iterations)
    integer, intent(in) :: iterations
    type(heap_figures) :: first, last

    call out%open(MPI_COMM_WORLD, "out/leaks", cistern_create)
    call iterate(iterations)  ! Fills the caches of MPI and HDF5.
    first = mallinfo2()
    call iterate(iterations)
    last = mallinfo2()
    print "(i0, a)", last%bytes_in_use - first%bytes_in_use, " bytes more"
    call check(last%bytes_in_use - first%bytes_in_use < 24 * iterations, "the heap has grown")
    call out%close()
  end subroutine

  subroutine iterate(iterations)
    integer, intent(in) :: iterations
    integer :: i

    do i = 1, iterations
      call make_mistakes()
      call write_all()
      call read_all()
    end do
  end subroutine

  subroutine make_mistakes()
    call out%begin(0, step)
    call step%put("a", ["text"], cistern_indexed(1, [2]))
    call step%write("b", [1], cistern_placed([1], [0]), stat=stat, errmsg=message)
    call check_error(cistern_error_usage, "ids(1) is 2")
  end subroutine

  subroutine write_all()
    type(cistern_mesh) :: mesh
    type(cistern_amr_writer) :: amr
    type(cistern_species) :: ions
    type(cistern_grid) :: grid
    real(real64), target :: t(4, 3)
    real(real64), pointer :: row(:)

    t = 1
    row => t(1, :)
    grid%axes = [cistern_axis("x")]
    call out%begin(0, step)
    call cistern_openpmd_describe(step, 0.0_real64, 1.0_real64, 1.0_real64, "Ada")
    call cistern_openpmd_put_mesh(step, "rho", row, cistern_tiled([ranks], [me]), grid)
    call step%put("T", t(2:, :), cistern_tiled([1, ranks]), cistern_options(chunks=[2, 2]))
    call step%put("words", ["a ", "bc"])
    call step%set_attribute("T", "unit", "K")
    call step%set_attribute("T", "matrix", t(::2, :))
    call mesh%create("m", cistern_indexed(2 * ranks, 2 * me + [1, 2]), [cistern_line], [1, 3], &
                     2 * me + [1, 2])
    call mesh%write(step, t(:2, :2))
    call mesh%put_point_field(step, "u", row(:2))
    call mesh%free()
    call amr%begin(step, "amr", row(:1), row(:1), [2], [0], reshape([3 * me + 1], [1, 1]), &
                   reshape([3], [1, 1]))
    call amr%put(step, "rho", [cistern_borrow(row)])
    call amr%free()
    call ions%begin(step, "ions", 3, 1.0_real64)
    call ions%put_position(step, "x", row)
    call ions%write_patches(step, [3], ["x"], t(:1, :1), t(:1, :1) + 1)
    call ions%free()
    call step%commit_async()
    call out%wait()
  end subroutine

  subroutine read_all()
    type(cistern_submesh) :: part
    type(cistern_amr_reader) :: amr
    type(cistern_component) :: found
    integer(int64), allocatable :: offset(:), extents(:)
    character(60), allocatable :: names(:)
    real, allocatable :: t(:, :)
    real :: u(3)

    call out%read(out%latest(), file)
    call file%datasets(names)
    call file%read("words", names)
    call file%share("T", offset, extents)
    call file%read("T", t, offset, extents)
    call check(file%attribute_text("T", "unit")//file%type_name("T") == "Kfloat64", "texts")
    call file%read("missing", t, stat=stat)
    call part%read(file, "m")
    call out%read_into(file, "u", u(::2), part%node_rows)
    call part%free()
    call amr%open(file, "amr")
    call check(size(amr%share()) == 1, "a share of the patches")
    call amr%read_into("rho", 1, u)
    call amr%close()
    call cistern_openpmd_find(file, "rho", found)
    call file%close()
  end subroutine

end module
