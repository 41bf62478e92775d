!> Writes out/meshes_3.h5 on 4 ranks, for judge.py, and reads it back. Rank 3 has nothing.
module meshes
  use checks
  implicit none
  private
  public :: test_meshes

  type(cistern_collector) :: out
  type(cistern_writer) :: step
  type(cistern_reader) :: file

contains

  subroutine test_meshes()
    call out%open(MPI_COMM_WORLD, "out/meshes", cistern_create)
    call out%begin(3, step)
    call write_strip()
    call write_patches()
    call write_openpmd()
    call step%commit()
    call out%read(3, file)
    call read_strip()
    call read_patches()
    call read_openpmd()
    call file%close()
    call out%close()
    call move_lines()
  end subroutine

  !> Each rank has a line. In iteration `i`, node `n` lies at (n, i).
  subroutine move_lines()
    type(cistern_mesh) :: mesh
    type(cistern_submesh) :: part
    real(real64) :: xy(2, 2)
    integer :: ids(2), iteration

    ids = 2 * me + [1, 2]
    call out%open(MPI_COMM_WORLD, "out/moving", cistern_create)
    call mesh%create("m", cistern_indexed(8, ids), [cistern_line], [1, 3], ids)
    do iteration = 0, 2
      xy(1, :) = ids
      xy(2, :) = iteration
      call out%begin(iteration, step)
      if (iteration == 0) call mesh%write_xyz(step, xy(1, :), xy(2, :))
      if (iteration == 1) call mesh%write_xyz(step, real(ids), xy(2, :), cells_from=0)
      if (iteration == 2) call mesh%write(step, xy, cells_from=1)
      call step%commit()
      call out%read(iteration, file)
      call part%read(file, "m")
      call check(all(nint(part%points) == nint(xy)), "the points of a moving mesh")
      call part%free()
      call file%close()
    end do
    call out%remove(0, stat, message)
    call check_error(cistern_error_usage, "reuse")
    call out%begin(3, step)
    call mesh%write_xyz(step, xy(1, :), xy(2, :merge(1, 2, me == 3)), stat=stat, errmsg=message)
    call check_error(cistern_error_usage, "last extent is 2")
    call mesh%free()
    call out%close()
  end subroutine

  !> Each rank has a quadrilateral and a triangle. Node `n` lies at (n, -n).
  subroutine write_strip()
    type(cistern_mesh) :: mesh
    integer, allocatable :: ids(:)
    real(real64) :: state(4, 5)
    integer :: nodes, cells

    nodes = merge(5, 0, me < 3)
    cells = merge(2, 0, me < 3)
    allocate (ids, source=3 * me + [5, 4, 3, 2, 1])
    state = spread([1, -1, 2, 3], 2, 5) * spread(ids, 1, 4)
    associate (types => [cistern_quad, cistern_triangle], offsets => [1_int64, 5_int64, 8_int64], &
               connectivity => 3 * me + [1, 2, 3, 4, 3, 4, 5])
      call mesh%create("strip", cistern_indexed(11, ids(:nodes), shared=.true.), types(:cells), &
                       offsets(:cells + 1), connectivity(:offsets(cells + 1) - 1))
      call mesh%write(step, state(1:2, :nodes))
      call mesh%put_point_field(step, "velocity", state(2:4, :nodes))
      call mesh%put_cell_field(step, "kind", types(:cells) + 100 * me)
    end associate
    call mesh%free()
  end subroutine

  subroutine read_strip()
    type(cistern_submesh) :: part
    character(20), allocatable :: names(:)
    integer, allocatable :: velocity(:, :), kinds(:)

    call cistern_list_meshes(file, names)
    call check(same(names, ["strip"]), "the list of meshes")
    call part%read(file, "strip", [6, 1])
    call check(same([part%node_count, part%cell_count, part%node_ids], &
                    [11, 6, 1, 2, 3, 4, 9, 10, 11]), "a submesh's nodes")
    call check(all(part%types == [cistern_triangle, cistern_quad]) .and. &
               same(part%offsets, [1, 4, 8]) .and. &
               same(part%connectivity, [9, 10, 11, 1, 2, 3, 4]) .and. &
               same(part%local_connectivity, [5, 6, 7, 1, 2, 3, 4]), "a submesh's cells")
    call part%read(file, "strip", [7], stat, message)
    call check_error(cistern_error_usage, "cells(1) is 7, but must be from 1 to 6")

    call part%read(file, "strip", [integer ::])
    call check(size(part%node_ids) == 0 .and. same(part%offsets, [1]), "a submesh without cells")

    call part%read(file, "strip")
    allocate (velocity(3, size(part%node_ids)), kinds(size(part%types)))
    call out%read_into(file, "velocity", velocity, part%node_rows)
    call out%read_into(file, "kind", kinds, part%cell_rows)
    call check(size(kinds) > 0 .and. all(mod(kinds, 100) == part%types), "a cell field")
    call check(all(velocity(3, :) == 3 * part%node_ids) .and. &
               all(nint(part%points(2, :)) == -part%node_ids), "a point field, and the points")
    call part%free()
  end subroutine

  !> Each rank has a patch on level 1 and one on level 0. A cell holds its own indices.
  subroutine write_patches()
    type(cistern_amr_writer) :: amr
    type(cistern_borrowed) :: arrays(2), pairs(2)
    integer, target :: u(2, 0:5, 0:4, 0:3, 2)
    integer, pointer :: one(:, :, :), both(:, :, :, :)
    integer :: levels(2), offsets(3, 2), shapes(3, 2), patches, i

    patches = merge(2, 0, me < 3)
    levels = [1, 0]
    offsets = reshape([8 * me + 3, 5, 2, 4 * me + 1, 1, 1], [3, 2])
    shapes = reshape([2, 3, 1, 4, 3, 2], [3, 2])
    call amr%begin(step, "amr", real([1, 2, 3], real64), real([4, 5, 6], real64), &
                   reshape([2, 4, 1], [3, 1]), levels(:patches), offsets(:, :patches), &
                   shapes(:, :patches), "m")
    u = -1
    do i = 1, patches
      both => u(:, 1:shapes(1, i), 1:shapes(2, i), 1:shapes(3, i), i)
      one => both(1, :, :, :)
      one = field(offsets(:, i), offsets(:, i) + shapes(:, i) - 1)
      both(2, :, :, :) = -one
      arrays(i) = cistern_borrow(one)
      pairs(i) = cistern_borrow(both)
    end do
    call amr%put(step, "pair", pairs(:patches), components=2)
    call step%flush()
    call amr%put(step, "rho", arrays(:patches), unit="kg", copy=.true.)
    u = 0
    call amr%free()
    call step%flush()
  end subroutine

  subroutine read_patches()
    type(cistern_amr_reader) :: amr
    character(20), allocatable :: names(:)
    integer :: u(2, 0:5, 0:4, 0:3), total

    call cistern_list_hierarchies(file, names)
    call check(same(names, ["amr"]), "the list of hierarchies")
    call amr%open(file, "amr")
    call check(all(nint([amr%origin, amr%spacing]) == [1, 2, 3, 4, 5, 6]) .and. &
               amr%unit == "m" .and. same([amr%ratios], [2, 4, 1]), "a hierarchy's grid")
    call check(all(amr%levels == [0, 0, 0, 1, 1, 1]) .and. &
               same([amr%offsets(:, 5), amr%shapes(:, 5)], [11, 5, 2, 2, 3, 1]), "its patches")
    call check(amr%fields(1)%components == 2 .and. amr%fields(2)%unit == "kg", "its fields")
    call check(same(amr%meeting_box(1, [12, 7, 2], [8, 1, 1]), [5, 6]), "meeting_box")
    call check(same(amr%meeting_region(real([18, 3, 4], real64), real([19, 4, 5], real64)), [2]), &
               "meeting_region")
    call MPI_Allreduce(int(sum(amr%share())), total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(total == 21, "the shares of all ranks")

    u = 7
    call amr%read_into("pair", 5, u(:, 1:2, 1:3, 1:1))
    call check(all(u(2, 1:2, 1:3, 1:1) == -field([11, 5, 2], [12, 7, 2])) .and. &
               count(u /= 7) == 12, "a patch with components")
    call amr%read_into("rho", 2_int64, u(1, 1:4, 1:3, 1:2))
    call check(all(u(1, 1:4, 1:3, 1:2) == field([5, 1, 1], [8, 3, 2])), "a patch")
    call amr%read_into("rho", 2, u(1, 1:3, 1:4, 1:2), stat, message)
    call check_error(cistern_error_usage, "(4, 3, 2) for patch number 2, received (3, 4, 2)")
    call amr%read_into("rho", 0, u, stat, message)
    call check_error(cistern_error_usage, "from 1 to 6, received 0")
    call amr%close()
  end subroutine

  subroutine write_openpmd()
    type(cistern_grid) :: grid
    type(cistern_species) :: ions
    real(real64) :: x(me), bounds(1, 1)

    grid = cistern_grid([cistern_axis("x", 1, 10), cistern_axis("y", 2, 20), &
                         cistern_axis("z", 3, 30, 0.5_real64)])
    call cistern_openpmd_describe(step, 1.5_real64, 0.5_real64, 1.0_real64, author="Ada  ")
    call cistern_openpmd_put_mesh(step, "E/x", field([1, 1, me + 1], [3, 2, me + 1]), &
                                  cistern_tiled([1, 1, 4]), grid, &
                                  cistern_quantity(1, 2, 3, 4, 5, 6, 7, unit_si=8, time_offset=9))
    call cistern_openpmd_put_constant_mesh(step, "rho", 2.5, [3, 2, 4], grid)
    x = me
    bounds = me
    call ions%begin(step, "ions", me, 1.0_real64)
    call ions%put_position(step, "x", x)
    call ions%put_constant(step, "charge", 3, cistern_quantity(time=1, current=1))
    call ions%write_patches(step, [me], ["x"], bounds, bounds + 1)
    call ions%free()
  end subroutine

  subroutine read_openpmd()
    type(cistern_component) :: found
    integer(int64), allocatable :: rows(:, :)

    call cistern_openpmd_find(file, "E/x", found)
    associate (q => found%quantity)
      call check(found%path == "meshes/E/x" .and. same(found%shape, [3, 2, 4]) .and. &
                 all(nint([q%mass, q%amount, q%unit_si, q%time_offset]) == [2, 6, 8, 9]), "a mesh")
    end associate
    call cistern_openpmd_find(file, "charge", found, species="ions")
    call check(found%is_constant .and. same(found%shape, [6]), "a constant of a species")
    call cistern_openpmd_rows_near(file, "ions", ["x"], [2.25_real64], [2.5_real64], rows)
    call check(same([rows], [2, 3]), "rows_near")
  end subroutine

end module
