!> Writes out/placements_1.h5 on 4 ranks, for judge.py, and reads it back.
module placements
  use checks
  implicit none
  private
  public :: test_placements

  integer, parameter :: cells(3) = [7, 5, 3]

contains

  subroutine test_placements()
    type(cistern_collector) :: out
    type(cistern_writer) :: step
    type(cistern_reader) :: file
    character(40) :: padded = "out/placements"
    integer :: lo(3), hi(3), place(3)
    type(MPI_Comm) :: cart

    call MPI_Cart_create(MPI_COMM_WORLD, 3, [2, 1, 2], [.false., .false., .false.], .false., cart)
    call MPI_Cart_coords(cart, me, 3, place)
    lo = 1 + place * [4, 0, 1]
    hi = merge([4, 5, 1], cells, place == 0)
    call out%open(cart, padded, cistern_create, info=MPI_INFO_NULL)
    call out%begin(1_int64, step)
    call write_fields(step, lo, hi, place)
    call write_rows(step)
    call step%commit()

    call out%read(1, file)
    call read_fields(file, lo, hi)
    call read_rows(out, file)
    call file%close()
    call test_along_and_shared(out)
    call out%close()
    call MPI_Comm_free(cart)
  end subroutine

  subroutine write_fields(step, lo, hi, place)
    type(cistern_writer), intent(in) :: step
    integer, intent(in) :: lo(3), hi(3), place(3)
    integer :: t(lo(1) - 1:hi(1) + 1, lo(2) - 1:hi(2) + 1, lo(3) - 1:hi(3) + 1), n(3)
    integer, allocatable :: own(:, :, :), spaced(:, :, :, :)
    type(cistern_block) :: tile
    character(20) :: padded = "interior"

    allocate (own, source=field(lo, hi))
    n = shape(own)
    tile = cistern_tiled([2, 1, 2])
    t = -1
    t(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)) = own
    call step%write(padded, t(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), tile)
    call step%write("expression", own + 0, cistern_tiled([2_int64, 1_int64, 2_int64]))
    call step%write("placed", own, cistern_placed(int(cells, int64), lo))
    call step%write("gzip", t(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), tile, "compression = 'gzip'")
    call step%write("named/T", own, tile, &
                    cistern_options("store_as = 'float32'", [4, 3, 2], ['x "\', "y   ", "z   "]))
    call step%write("as in the file", own, tile, '{"chunks": [2, 3, 4]}')
    call step%write_slice("slice", own, tile, [2], [4])
    call step%write_coarsened("coarse", real(own, real64), tile, [1, 5, 1])

    ! Backwards in memory along two axes, and with gaps along the others.
    allocate (spaced(2, n(1), 2 * n(2), n(3)), source=-1)
    spaced(2, n(1):1:-1, ::2, n(3):1:-1) = own
    call step%write("reversed", spaced(2, n(1):1:-1, ::2, n(3):1:-1), tile)

    ! A code that numbers its ranks with x fastest.
    associate (at => place([3, 2, 1]))
      call step%write("coordinates", &
                      field(1 + at * [4, 0, 1], merge([4, 5, 1], cells, at == 0)), &
                      cistern_tiled([2, 1, 2], at))
    end associate

    call step%declare("declared", 0.0_real32, [4, 2], "resizable = true")
    call step%flush()
    call step%resize("declared", [5_int64, 3_int64])
    if (me == 3) call step%put("declared", reshape([1.0, 2.0], [2, 1]), &
                               cistern_placed([5, 3], [4, 3]))
    call step%write("removed", own, tile)
    call step%remove("removed")
    call step%remove("never there", if_present=.true.)
  end subroutine

  subroutine write_rows(step)
    type(cistern_writer), intent(in) :: step
    integer, parameter :: firsts(0:4) = [1, 1, 3, 3, 6]  ! Two ranks have nothing.
    type(cistern_block) :: nodes
    integer(int64) :: before, total, largest
    integer :: ids(3), i

    call step%write("joined", field([1, 1, firsts(me)], [3, 2, firsts(me + 1) - 1]))
    call step%write("flattened", field([1, 1, me + 1], [me, 2, me + 1]), cistern_flattened())
    call step%write("single", 2.5_real64)
    call step%tally("rows", me + 1, before, total, largest)
    call check(same([before, total, largest], [me * (me + 1) / 2, 10, 4]), "tally")

    ids = [12 - me, me + 1, 8 - me]
    call step%write("indexed", 10 * ids, cistern_indexed(12, ids))
    nodes = cistern_indexed(13_int64, int([ids, 13], int64), shared=.true.)
    call nodes%keep_route()
    call step%write("shared", [10 * ids, 130 + me], nodes)
    call step%write("rows", reshape([(field([1, 1, ids(i)], [3, 2, ids(i)]), i=1, 3), &
                                     field([1, 1, 13], [3, 2, 13])], [3, 2, 4]), nodes)
    call nodes%free()
  end subroutine

  subroutine read_fields(file, lo, hi)
    type(cistern_reader), intent(in) :: file
    integer, intent(in) :: lo(3), hi(3)
    integer :: t(0:8, 0:6, 0:4)
    real(real64), allocatable :: box(:, :, :), single
    integer(int64), allocatable :: offset(:), extents(:)
    character(20), allocatable :: names(:)

    call check(same(file%shape("interior"), cells), "shape")
    call check(file%type_name("named/T") == "float32", "type_name")
    call check(file%contains("named"), "contains a group")
    call check(.not. file%contains("removed"), "contains what was removed")
    call file%dimensions("named/T", names)
    call check(same(names, ['x "\', "y   ", "z   "]), "dimensions")
    call file%groups(names)
    call check(same(names, ["named"]), "groups")
    call file%datasets(names)
    call check(names(1) == "as in the file" .and. size(names) == 17, "datasets")

    t = -1
    call file%read_into("gzip", t(hi(1):lo(1):-1, lo(2):hi(2), lo(3):hi(3)), &
                        cistern_placed(cells, lo))
    call check(all(t(hi(1):lo(1):-1, lo(2):hi(2), lo(3):hi(3)) == field(lo, hi)), "a section")
    call check(count(t /= -1) == product(hi - lo + 1), "around a section")
    call file%read_into("interior", t(1:7, 1:5, 1:3))
    call check(all(t(1:7, 1:5, 1:3) == field([1, 1, 1], cells)), "a whole dataset")

    call file%read("interior", box)
    call check_box([1, 1, 1], cells)
    call file%read("interior", box, [2, 3, 2], [4_int64, 2_int64, 1_int64])
    call check_box([2, 3, 2], [5, 4, 2])
    call file%read("interior", box, [6, 2, 3])
    call check_box([6, 2, 3], cells)
    call file%read("single", single)
    call check(nint(2 * single) == 5, "a single value")

    call file%share("interior", offset, extents, [2, 2, 1])
    call check(same([offset, extents], [1 + me / 2 * 4, 1 + mod(me, 2) * 3, 1, &
                                        4 - me / 2, 3 - mod(me, 2), 3]), "a share on a grid")
    call file%share("interior", offset, extents)
    call file%read("interior", box, offset, extents)
    call check_box([1, 1, me + 1], [7, 5, min(me + 1, 3)])

  contains

    subroutine check_box(first, last)
      integer, intent(in) :: first(3), last(3)

      call check(all(lbound(box) == 1 .and. shape(box) == last - first + 1), "a box's bounds")
      call check(all(nint(box) == field(first, last)), "a box's values")
    end subroutine

  end subroutine

  subroutine read_rows(out, file)
    type(cistern_collector), intent(in) :: out
    type(cistern_reader), intent(in) :: file
    integer :: rows(4, 2, 2), tens(2)

    call file%read_into("indexed", tens, cistern_indexed(12, [12, me + 1]))
    call check(all(tens == [120, 10 * me + 10]), "rows by id")
    rows = -1
    call out%read_into(file, "rows", rows(:3, :, :), cistern_indexed(13, [13 - me, 1]))
    call check(all(rows(:3, :, 1:1) == field([1, 1, 13 - me], [3, 2, 13 - me])) .and. &
               all(rows(:3, :, 2:2) == field([1, 1, 1], [3, 2, 1])) .and. &
               all(rows(4, :, :) == -1), "rows by id, read together")
  end subroutine

  !> Columns with and without levels on one route, and faces of which neighbours share one.
  subroutine test_along_and_shared(out)
    type(cistern_collector), intent(in) :: out
    type(cistern_writer) :: step
    type(cistern_reader) :: file
    type(cistern_block) :: columns
    integer :: mine(2, 3, 1), back(2, 3, 1), whole(8, 3, 1), faces(5)

    columns = cistern_indexed(8, [8 - me, me + 1], along=1)
    call columns%keep_route()
    mine(1:1, :, :) = field([8 - me, 1, 1], [8 - me, 3, 1])
    mine(2:2, :, :) = field([me + 1, 1, 1], [me + 1, 3, 1])
    call out%begin(2, step)
    call step%put("u", mine, columns)
    call step%put("surface", mine(:, 1, 1), columns)
    call step%put("faces", [-1, me], cistern_placed([5], [me + 1], shared=.true.))
    call step%commit()

    call out%read(2, file)
    call file%read_into("u", whole)
    call check(all(whole == field([1, 1, 1], [8, 3, 1])), "ids along the first axis")
    call out%read_into(file, "u", back, columns)
    call check(all(back == mine), "ids along the first axis, read together")
    call file%read_into("faces", faces)
    call check(all(faces == [-1, 0, 1, 2, 3]), "shared faces")
    call file%read_into("u", back, cistern_indexed(8, [1, 2], along=4), stat, message)
    call check_error(cistern_error_usage, "whose axis 4 has 2 elements")
    call file%close()
    call columns%free()
  end subroutine

end module
