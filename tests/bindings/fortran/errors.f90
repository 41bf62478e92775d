!> A mistake on one rank is the same error on all, and leaves the collector usable.
module errors
  use checks
  implicit none
  private
  public :: test_errors

  type(cistern_collector) :: out
  type(cistern_writer) :: step

  integer, parameter :: widest = max(real128, selected_real_kind(18))  ! Not all have real128.

contains

  subroutine test_errors()
    call out%open(MPI_COMM_WORLD, "out/errors", cistern_create, "engine = ", stat=stat, &
                  errmsg=message)
    call check_common_error(cistern_error_usage, "options")
    call out%open(MPI_COMM_NULL, "out/errors", cistern_create, stat=stat, errmsg=message)
    call check_error(cistern_error_usage, "MPI_COMM_NULL")
    call out%begin(1, step, stat, message)
    call check_error(cistern_error_usage, "collector")
    call out%open(MPI_COMM_WORLD, "out/errors", cistern_create)
    call out%open(MPI_COMM_WORLD, "out/errors", cistern_create, stat=stat, errmsg=message)
    call check_common_error(cistern_error_usage, "already open")

    call bad_blocks()
    call bad_values()
    call bad_calls()
    call one_writer_for_two_collectors()
    call check(size(out%iterations()) == 0, "a failed iteration is listed")
    call bad_reads()
    call out%close()
    call out%close()
  end subroutine

  subroutine bad_blocks()
    type(cistern_block) :: freed

    call refuse(cistern_tiled([4]), "axes of (4), received the shape (3, 2)")
    call refuse(cistern_tiled([4, 0]), "the grid (4, 0) has no places")
    call refuse(cistern_tiled([2.0, 2.0]), "grid: expected integers")
    call refuse(cistern_tiled([2, 2], [1, 2]), "(1, 2), which count from 0, are outside")
    call refuse(cistern_placed([6, 4], [0, 1]), "(3, 2) at (0, 1) does not fit into (6, 4)")
    call refuse(cistern_placed([6, 4], [1, 4]), "(3, 2) at (1, 4) does not fit into (6, 4)")
    call refuse(cistern_placed([6, 4], [1]), "an offset for each axis")
    call refuse(cistern_indexed(9, [1, 0]), "ids(2) is 0, but must be from 1 to 9")
    call refuse(cistern_indexed(9, [1, 2, 3]), "last extent is 3")
    freed = cistern_indexed(9, [1, 2])
    call freed%keep_route()
    call freed%free()
    call refuse(freed, "has been freed")

    call out%begin(1, step)
    call step%write("a", field([1, 1, 1], [3, 2, 1]), cistern_tiled([3, 1, 1]), stat=stat, &
                    errmsg=message)
    call check_common_error(cistern_error_usage, "[1, 1, 3]")
    call out%begin(1, step)
    call step%write("a", field([1, 1, 1], [3, 2 + me / 3, 1]), stat=stat, errmsg=message)
    call check_common_error(cistern_error_mismatch, "(as in the file: axes in reverse order")
  end subroutine

  !> Only rank 2 gives this block.
  subroutine refuse(block, text)
    type(cistern_block), intent(in) :: block
    character(*), intent(in) :: text
    real :: a(3, 2)

    a = 0
    call out%begin(1, step)
    if (me == 2) call step%write("a", a, block, stat=stat, errmsg=message)
    if (me /= 2) call step%write("a", a, cistern_tiled([2, 2]), stat=stat, errmsg=message)
    call check(index(message, 'rank 2: write "a": ') == 1, "the start of "//trim(message))
    call check(index(message, "as in the file") == 0, "the end of "//trim(message))
    call check_common_error(cistern_error_usage, text)
  end subroutine

  !> Only rank 1 queues each, which succeeds. The commit fails.
  subroutine bad_values()
    character(40), parameter :: texts(*) = [character(40) :: "each component of a derived type", &
      "of kind real32 or real64", "such as [value]", "such as [value]", "is not associated", &
      "assumed size", "of kind real32 or real64", "chunks", "compression", "my own reason"]
    real, pointer :: nowhere(:) => null()
    real :: a(2, 2) = 0
    integer :: i

    do i = 1, size(texts)
      call out%begin(1, step)
      select case (merge(i, 0, me == 1))
      case (1); call step%put("a", [MPI_COMM_WORLD])
      case (2); call step%put("a", [1.0_widest])
      case (3); call step%put("a", "text")
      case (4); call step%put("a", message(2:3))
      case (5); call step%put("a", cistern_borrow(nowhere))
      case (6); call put_assumed_size(a)
      case (7); call step%set_attribute("", "a", 1.0_widest)
      case (8); call step%put("a", a, options=cistern_options(chunks=[1.0, 1.0]))
      case (9); call step%put("a", a, options="compression = 'tight'")
      case (10); call step%reject("my own reason")
      end select
      call step%commit(stat, message)
      call check_common_error(cistern_error_usage, trim(texts(i)))
    end do
  end subroutine

  subroutine put_assumed_size(a)
    real, intent(in) :: a(2, *)

    call step%put("a", a)
  end subroutine

  subroutine bad_calls()
    type(cistern_mesh) :: mesh
    type(cistern_amr_writer) :: amr
    type(cistern_species) :: species
    real(real64) :: xy(2, 2) = 0
    character(8) :: short

    call step%commit(stat, message)
    call check_error(cistern_error_usage, "step")
    call step%put("a", [1], stat=stat, errmsg=short)
    call check(stat == cistern_error_usage .and. short /= "", "a put after the commit")
    if (me == 3) call out%begin(1.0, step, stat, message)
    if (me /= 3) call out%begin(1, step, stat, message)
    call check_common_error(cistern_error_usage, "iteration: expected an integer")
    call out%begin(-me, step, stat, message)
    call check_common_error(cistern_error_usage, "-1")

    call out%begin(1, step)
    call out%begin(2, step, stat, message)
    call check_common_error(cistern_error_usage, "open")
    if (me == 0) call step%abandon()
    if (me /= 0) call step%commit(stat, message)
    if (me /= 0) call check_error(cistern_error_peer, "rank 0")

    call out%begin(1, step)
    call mesh%create("m", cistern_indexed(8, 2 * me + [1, 2]), [cistern_line], [1, 3], &
                     [1, merge(0, 2, me == 3)])
    call mesh%write(step, xy, stat=stat, errmsg=message)
    call check_common_error(cistern_error_usage, "connectivity(2) is 0, but must be from 1 to 8")
    call mesh%free()
    call out%begin(1, step)
    call amr%begin(step, "amr", [0.0_real64], [1.0_real64], [2], [0], reshape([me], [1, 1]), &
                   reshape([1], [1, 1]), stat=stat, errmsg=message)
    call check_common_error(cistern_error_usage, "offsets of patches start at 1")
    call out%begin(1, step)
    call species%begin(step, "e", 2 - me, 1.0_real64, stat, message)
    call check_common_error(cistern_error_usage, "the count -1 is negative")
    call step%abandon()
  end subroutine

  subroutine one_writer_for_two_collectors()
    type(cistern_collector) :: other
    type(cistern_writer) :: spare

    call other%open(MPI_COMM_WORLD, "out/other", cistern_create)
    call out%begin(1, step)
    if (me == 2) call other%begin(1, step, stat, message)
    if (me /= 2) call other%begin(1, spare, stat, message)
    call check_common_error(cistern_error_usage, "an open iteration of another collector")
    call step%flush(stat, message)
    call check_common_error(cistern_error_usage, "an open iteration of another collector")
    call other%begin(1, step)  ! The writer is free, now that its iteration has failed.
    call step%commit()
    call other%close()
  end subroutine

  subroutine bad_reads()
    type(cistern_reader) :: file
    integer, allocatable :: flat(:), box(:, :, :)
    integer(int64), allocatable :: offset(:), extents(:)
    integer :: turned(2, 3, 4), rows(3, 2, 1), own

    call out%begin(1, step)
    call step%write("a", field([1, 1, me + 1], [3, 2, me + 1]))
    call step%commit()
    call out%read(5, file, stat, message)
    call check_common_error(cistern_error_not_found, "5")
    call file%read("a", box, stat=stat, errmsg=message)
    call check_error(cistern_error_usage, "reader")

    call out%read(1, file)
    message = "untouched"
    call file%read("a", box, stat=stat, errmsg=message)
    call check(stat == 0 .and. message == "untouched", "errmsg after a success")
    call file%read("a", box, [2, 1, 1], [3, 1, 1], stat, message)
    call check_error(cistern_error_usage, "(3, 1, 1) at (2, 1, 1) does not fit into (3, 2, 4)")
    call check(.not. allocated(box), "an array is allocated for a bad box")
    call file%read("a", flat, stat=stat, errmsg=message)
    call check_error(cistern_error_mismatch, "axes of (3, 2, 4), received one of rank 1")
    call file%read_into("a", turned, stat=stat, errmsg=message)
    call check_error(cistern_error_mismatch, "shape (3, 2, 4), received (2, 3, 4)")
    call check(size(file%shape("b", stat, message)) == 0, "the shape of nothing")
    call check_error(cistern_error_not_found, '"b"')
    call file%share("a", offset, extents, [3, 1, 1], stat, message)
    call check_error(cistern_error_usage, "a grid of 4 ranks")

    call out%read_into(file, "a", rows, cistern_indexed(4, [me + 2]), stat, message)
    call check_common_error(cistern_error_usage, 'rank 3: read "a": ids(1) is 5')
    call file%read(merge("b", "a", me == 2), box, stat=own)
    call out%together(own, stat, message)
    call check_common_error(cistern_error_not_found, "rank 2: ")
    if (me == 1) own = cistern_fail(cistern_error_io, "my own failure")
    call out%together(own, stat, message)
    call check_common_error(cistern_error_io, "rank 1: my own failure")
    call file%close()
  end subroutine

end module
