!> Writing an unstructured mesh: points, cells of mixed types, and values on either.
module cistern_mesh_writing
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int64
  use cistern_arrays, only: shape_of
  use cistern_blocks
  use cistern_c_meshes
  use cistern_data, only: c_data
  use cistern_errors, only: fail, finish, last_message
  use cistern_formatting, only: decimal, shown
  use cistern_integers, only: count_from_zero, get_integers, integer_of
  use cistern_queueing, only: defer, handle_of, share_failure
  use cistern_text, only: c_text
  use cistern_writing, only: cistern_writer
  implicit none
  private
  public :: cistern_mesh

  !> VTK's numbers, and its order of a cell's nodes. Its other types may be given by number, all but
  !> the polyhedron.
  integer, parameter, public :: cistern_vertex = 1, cistern_line = 3, cistern_triangle = 5, &
                                cistern_polygon = 7, cistern_quad = 9, cistern_tetra = 10, &
                                cistern_hexahedron = 12, cistern_wedge = 13, cistern_pyramid = 14

  integer(int64), parameter :: new_cells = -1

  !> One rank's part of a mesh. Keep it for as long as the partition lasts, since it holds the route
  !> of its nodes.
  type :: cistern_mesh
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(int64) :: rows(on_points:on_cells) = 0  !< This rank's nodes and cells.
    character(:), allocatable :: name, problem
  contains
    procedure :: write => write_mesh
    procedure :: free => free_mesh
    procedure :: create, write_xyz, put_point_field, put_cell_field
  end type

contains

  !> Local, and it never fails: the calls that use the mesh do. `name` is the mesh's group, and
  !> `nodes` the indexed block of this rank's nodes. Cell `i` has the nodes with the ids
  !> `connectivity(offsets(i):offsets(i + 1) - 1)`.
  subroutine create(self, name, nodes, types, offsets, connectivity)
    class(cistern_mesh), intent(inout) :: self
    character(*), intent(in) :: name
    type(cistern_block), intent(in) :: nodes
    type(*), intent(in) :: types(:), offsets(:), connectivity(:)
    integer(int64), allocatable :: cell_types(:), starts(:), ids(:)
    integer(int64) :: node_count
    type(c_ptr) :: block
    integer :: status

    call self%free()
    self%name = trim(name)
    status = 0
    call get_counts(nodes, node_count, self%rows(on_points), status)
    call make_c_block(nodes, [self%rows(on_points)], 0, block, status)
    call get_integers(types, "types", cell_types, status)
    call get_integers(offsets, "offsets", starts, status)
    call get_integers(connectivity, "connectivity", ids, status)
    self%rows(on_cells) = size(cell_types, kind=int64)
    if (any(cell_types < 1 .or. cell_types > huge(0_int8))) then
      call fail(status, "types: expected VTK's numbers of cell types")
    else if (size(starts, kind=int64) /= self%rows(on_cells) + 1) then
      call fail(status, "expected "//decimal(self%rows(on_cells) + 1)//" offsets, one more than " &
                //"there are types, received "//decimal(size(starts, kind=int64)))
    else if (starts(1) /= 1 .or. starts(size(starts, kind=int64)) /= size(ids, kind=int64) + 1) then
      call fail(status, "expected offsets from 1 to "//decimal(size(ids, kind=int64) + 1) &
                //", one more than the size of connectivity")
    end if
    call count_from_zero(starts, "offsets", size(ids, kind=int64) + 1, status)
    call count_from_zero(ids, "connectivity", node_count, status)
    if (status == 0) status = c_mesh_create(c_text(name), block, size(cell_types, kind=c_size_t), &
                                            int(cell_types, int8), starts, ids, self%handle)
    if (status /= 0) self%problem = last_message()
    call free_c_block(block)
  end subroutine

  !> Collective. Writes the cells, and `points(:, k)` as the coordinates of this rank's node `k`. A
  !> mesh that has moved can reuse the cells of the earlier iteration `cells_from`.
  subroutine write_mesh(self, step, points, options, stat, errmsg, cells_from)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    type(*), intent(in), target :: points(..)
    class(*), intent(in), optional :: options, cells_from
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    integer(int64) :: rows, source
    integer(c_int) :: axes
    type(c_data) :: data
    integer :: status

    call set_rows(self, on_points, points, data, rows, status)
    axes = int(min(rows, int(huge(axes), int64)), c_int)
    call data%set_options(options, status)
    source = source_of(cells_from, status)
    if (status /= 0) then
      call share_mesh_failure(self, step, status)
    else if (source == new_cells) then
      status = c_write_mesh(handle_of(step), self%handle, data%type, data%address, data%count, &
                            axes, data%options)
    else
      status = c_write_moved_mesh(handle_of(step), self%handle, source, data%type, data%address, &
                                  data%count, axes, data%options)
    end if
    call data%release()
    call finish(status, stat, errmsg)
  end subroutine

  !> Collective. The same with an array for each axis. They are stored without a copy.
  subroutine write_xyz(self, step, x, y, z, cells_from, options, stat, errmsg)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    type(*), intent(in), target :: x(:)
    type(*), intent(in), target, optional :: y(:), z(:)
    class(*), intent(in), optional :: cells_from, options
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    integer(int64) :: width, source
    integer(c_int) :: axes, axis
    type(c_data) :: data(3)
    integer :: status

    axes = 1
    call set_rows(self, on_points, x, data(1), width, status)
    if (status == 0 .and. present(y)) then
      axes = 2
      call set_rows(self, on_points, y, data(2), width, status)
    end if
    if (present(z) .and. .not. present(y)) call fail(status, "expected y as well as z")
    if (status == 0 .and. present(z)) then
      axes = 3
      call set_rows(self, on_points, z, data(3), width, status)
    end if
    call data(1)%set_options(options, status)
    source = source_of(cells_from, status)
    if (status == 0) then
      status = c_write_mesh_xyz(handle_of(step), self%handle, source, &
                                [(data(axis)%type, axis=1, 3)], [(data(axis)%address, axis=1, 3)], &
                                data(1)%count, axes, data(1)%options)
    else
      call share_mesh_failure(self, step, status)
    end if
    do axis = 1, axes
      call data(axis)%release()
    end do
    call finish(status, stat, errmsg)
  end subroutine

  !> The iteration whose cells are reused, or `new_cells`.
  integer(int64) function source_of(cells_from, status)
    class(*), intent(in), optional :: cells_from
    integer, intent(inout) :: status

    source_of = new_cells
    if (.not. present(cells_from)) return
    source_of = integer_of(cells_from, "cells_from", status)
    if (source_of < 0) call fail(status, "cells_from: expected an iteration, received " &
                                 //decimal(source_of))
  end function

  subroutine share_mesh_failure(self, step, status)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    integer, intent(inout) :: status

    if (allocated(self%name)) then
      call share_failure(step, "mesh", self%name, status)
    else
      call share_failure(step, "mesh", "", status)
    end if
  end subroutine

  !> Local. Queues the dataset `name`, as `put` does, with `values(k)` or `values(:, k)` for this
  !> rank's node `k`.
  subroutine put_point_field(self, step, name, values, options, stat, errmsg)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    character(*), intent(in) :: name
    type(*), intent(in), target :: values(..)
    class(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg

    call put_field(self, step, on_points, name, values, options, stat, errmsg)
  end subroutine

  !> Local. The same for its cells.
  subroutine put_cell_field(self, step, name, values, options, stat, errmsg)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    character(*), intent(in) :: name
    type(*), intent(in), target :: values(..)
    class(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg

    call put_field(self, step, on_cells, name, values, options, stat, errmsg)
  end subroutine

  subroutine put_field(self, step, where, name, values, options, stat, errmsg)
    class(cistern_mesh), intent(in) :: self
    type(cistern_writer), intent(in) :: step
    integer(c_int), intent(in) :: where
    character(*), intent(in) :: name
    type(*), intent(in), target :: values(..)
    class(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    integer(int64) :: components
    type(c_data) :: data
    integer :: status

    call set_rows(self, where, values, data, components, status)
    call data%set_options(options, status)
    if (status == 0) status = c_put_mesh_field(handle_of(step), self%handle, where, c_text(name), &
                                               data%type, data%address, data%count, components, &
                                               data%options, data%keep)
    call data%release()
    call defer(step, "field", name, status, stat, errmsg)
  end subroutine

  !> Sets `data` to an array that has a value, or a column of `components`, for each node or cell.
  subroutine set_rows(self, where, values, data, components, status)
    class(cistern_mesh), intent(in) :: self
    integer(c_int), intent(in) :: where
    type(*), intent(in), target :: values(..)
    type(c_data), intent(inout) :: data
    integer(int64), intent(out) :: components
    integer, intent(out) :: status

    status = 0
    if (allocated(self%problem)) call fail(status, self%problem)
    if (.not. c_associated(self%handle)) call fail(status, "the mesh has not been created")
    call data%set(values, status)
    components = merge(data%array%shape(1), 1_int64, data%axes() == 2)
    if (data%axes() < 1 .or. data%axes() > 2 .or. &
        data%array%shape(max(data%axes(), 1)) /= self%rows(where)) then
      call fail(status, "expected an array of rank 1 or 2 whose last extent is " &
                //decimal(self%rows(where))//", received the shape "//shown(shape_of(data%array)))
    end if
  end subroutine

  !> Local. May be repeated.
  subroutine free_mesh(self)
    class(cistern_mesh), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_mesh_free(self%handle)
    self%handle = c_null_ptr
    if (allocated(self%problem)) deallocate (self%problem)
  end subroutine

end module
