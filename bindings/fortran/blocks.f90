!> Where a rank's array goes in a dataset. A block has no shape: that is the array's.
module cistern_blocks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use cistern_c_block
  use cistern_errors, only: fail, finish, last_message
  use cistern_formatting, only: decimal, shown
  use cistern_integers, only: count_from_zero, get_integers, integer_of
  use cistern_shapes, only: grid_coordinates, reversed
  implicit none
  private
  public :: cistern_block, cistern_tiled, cistern_placed, cistern_indexed, cistern_flattened
  public :: make_c_block, check_fit, free_c_block, block_with_route, get_counts

  enum, bind(C)
    enumerator :: joined, flattened, tiled, placed, indexed
  end enum

  !> Making one never fails: the call that uses it does. By default, the ranks' arrays follow each
  !> other along their last axis.
  type :: cistern_block
    private
    integer :: placement = joined
    !> The process grid, or the dataset's shape.
    integer(int64), allocatable :: frame(:)
    !> The coordinates on the grid, the offset from 1, or the ids from 0.
    integer(int64), allocatable :: place(:)
    integer(int64) :: rows = 0, ids = 0  !< How many the dataset has, and this rank.
    integer :: along = 0  !< The axis of the ids, or 0 for the last.
    logical :: is_shared = .false.
    type(c_ptr) :: route = c_null_ptr  !< A block of C, which takes the place of the ids.
    character(:), allocatable :: problem
  contains
    procedure :: keep_route
    procedure :: free
  end type

contains

  !> The ranks form a process grid, as `MPI_Cart_create` numbers them for the same list. A code that
  !> numbers them otherwise gives this rank's `coordinates`, from 0 as `MPI_Cart_coords` does.
  type(cistern_block) function cistern_tiled(grid, coordinates) result(block)
    type(*), intent(in) :: grid(:)
    type(*), intent(in), optional :: coordinates(:)
    integer :: status

    status = 0
    block%placement = tiled
    call get_integers(grid, "grid", block%frame, status)
    if (any(block%frame < 1)) call fail(status, "the grid "//shown(block%frame)//" has no places")
    if (present(coordinates)) then
      call get_integers(coordinates, "coordinates", block%place, status)
      if (size(block%place) /= size(block%frame)) then
        call fail(status, "expected a coordinate for each axis of the grid "//shown(block%frame))
      else if (any(block%place < 0 .or. block%place >= block%frame)) then
        call fail(status, "the coordinates "//shown(block%place)//", which count from 0, are " &
                  //"outside the grid "//shown(block%frame))
      end if
    end if
    if (status /= 0) block%problem = last_message()
  end function

  !> The array's first element is element `offset`, from 1, of a dataset of the shape `global`.
  !> Blocks that are `shared` may overlap within a round, and the lowest rank's value counts.
  type(cistern_block) function cistern_placed(global, offset, shared) result(block)
    type(*), intent(in) :: global(:), offset(:)
    logical, intent(in), optional :: shared
    integer :: status

    status = 0
    block%placement = placed
    if (present(shared)) block%is_shared = shared
    call get_integers(global, "global", block%frame, status)
    call get_integers(offset, "offset", block%place, status)
    if (size(block%place) /= size(block%frame)) then
      call fail(status, "expected an offset for each axis of "//shown(block%frame))
    end if
    if (status /= 0) block%problem = last_message()
  end function

  !> `values(..., k)` is row `ids(k)`, from 1, of a dataset that has `rows` along its last axis.
  !> If it is `shared`, several ranks may write an id, and the lowest one's row counts.
  !> With `along`, the ids index that axis, from 1: `along=1` for `values(k, ...)`.
  type(cistern_block) function cistern_indexed(rows, ids, shared, along) result(block)
    class(*), intent(in) :: rows
    type(*), intent(in) :: ids(:)
    logical, intent(in), optional :: shared
    integer, intent(in), optional :: along
    integer :: status

    status = 0
    block%placement = indexed
    if (present(along)) then
      block%along = along
      if (along < 1) call fail(status, "along: axes count from 1")
    end if
    if (present(shared)) block%is_shared = shared
    block%rows = integer_of(rows, "rows", status)
    call get_integers(ids, "ids", block%place, status)
    call count_from_zero(block%place, "ids", block%rows, status)
    block%ids = size(block%place, kind=int64)
    if (status /= 0) block%problem = last_message()
  end function

  !> The ranks' elements follow each other on one axis, whatever the shapes of their arrays.
  type(cistern_block) function cistern_flattened() result(block)
    block%placement = flattened
  end function

  !> Local. Lets all later uses of an indexed block share the work of finding out which rank sends
  !> what to which. The block and its copies then share memory that one `free` releases.
  subroutine keep_route(self, stat, errmsg)
    class(cistern_block), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: route
    integer :: status

    status = 0
    if (self%placement /= indexed) call fail(status, "only an indexed block has a route")
    if (status == 0 .and. .not. c_associated(self%route) .and. .not. allocated(self%problem)) then
      call make_rows(self, [integer(int64) ::], route, status)
      self%route = route
      deallocate (self%place)
    end if
    call finish(status, stat, errmsg)
  end subroutine

  !> Local. Releases the route. The block cannot be used after that.
  subroutine free(self)
    class(cistern_block), intent(inout) :: self

    call free_c_block(self%route)
    self%problem = "the block has been freed"
  end subroutine

  !> An indexed block that takes over a block of C.
  type(cistern_block) function block_with_route(route, rows, ids) result(block)
    type(c_ptr), intent(in) :: route
    integer(int64), intent(in) :: rows, ids

    block%placement = indexed
    block%route = route
    block%rows = rows
    block%ids = ids
  end function

  !> The numbers of rows and of ids of a block that has to be indexed.
  subroutine get_counts(block, rows, ids, status)
    type(cistern_block), intent(in) :: block
    integer(int64), intent(out) :: rows, ids
    integer, intent(inout) :: status

    rows = block%rows
    ids = block%ids
    if (allocated(block%problem)) call fail(status, block%problem)
    if (block%placement /= indexed) call fail(status, "expected a block from cistern_indexed")
    if (block%along /= 0) call fail(status, "expected a block without along")
  end subroutine

  !> The block of C for an array of `shape` on the rank `rank`. It is for `free_c_block` even after
  !> an error.
  subroutine make_c_block(block, shape, rank, made, status)
    type(cistern_block), intent(in) :: block
    integer(int64), intent(in) :: shape(:)
    integer, intent(in) :: rank
    type(c_ptr), intent(out) :: made
    integer, intent(inout) :: status
    integer(c_int) :: axes, axis

    made = c_null_ptr
    call check_fit(block, shape, status)
    if (status /= 0) return
    axes = size(shape, kind=c_int)
    select case (block%placement)
    case (joined)
      if (axes == 0) status = c_scalar(made)
      if (axes > 0) status = c_joined(axes, reversed(shape), made)
    case (flattened)
      status = c_joined(max(axes, 1_c_int), [reversed(shape), 1_int64], made)
      if (status == 0) status = c_block_flatten(made)
    case (tiled)
      status = c_tiled(axes, reversed(block%frame), reversed(shape), made)
      if (status /= 0) return
      if (allocated(block%place)) then
        status = c_block_at(made, axes, reversed(block%place))
      else
        status = c_block_at(made, axes, reversed(grid_coordinates(block%frame, rank)))
      end if
    case (placed)
      status = c_placed(axes, reversed(block%frame), reversed(block%place - 1), reversed(shape), &
                        made)
      if (status == 0 .and. block%is_shared) status = c_block_share(made)
    case (indexed)
      axis = merge(axes, int(block%along, c_int), block%along == 0)
      call make_rows(block, [shape(:axis - 1), shape(axis + 1:)], made, status)
      if (status == 0) status = c_block_along(made, axes - axis)
    end select
  end subroutine

  !> The block of C for the ids, and the other axes of an array.
  subroutine make_rows(block, row_shape, made, status)
    type(cistern_block), intent(in) :: block
    integer(int64), intent(in) :: row_shape(:)
    type(c_ptr), intent(out) :: made
    integer, intent(out) :: status

    if (c_associated(block%route)) then
      status = c_rows_of(block%route, size(row_shape, kind=c_int), reversed(row_shape), made)
    else
      status = c_indexed(block%rows, int(block%ids, c_size_t), block%place, &
                         size(row_shape, kind=c_int), reversed(row_shape), made)
      if (status == 0 .and. block%is_shared) status = c_block_share(made)
    end if
  end subroutine

  !> The core checks these too, but would report them in its own order.
  subroutine check_fit(block, shape, status)
    type(cistern_block), intent(in) :: block
    integer(int64), intent(in) :: shape(:)
    integer, intent(inout) :: status

    if (allocated(block%problem)) call fail(status, block%problem)
    if (status /= 0) return
    select case (block%placement)
    case (tiled, placed)
      if (size(shape) /= size(block%frame)) then
        call fail(status, "expected an array with the axes of "//shown(block%frame) &
                  //", received the shape "//shown(shape))
      else if (block%placement == placed) then
        if (any(block%place < 1 .or. block%place - 1 > block%frame - shape)) then
          call fail(status, "an array of the shape "//shown(shape)//" at "//shown(block%place) &
                    //" does not fit into "//shown(block%frame)//"; offsets start at 1")
        end if
      end if
    case (indexed)
      if (block%along > 0) then
        if (count(shape(block%along:min(block%along, size(shape))) == block%ids) == 0) then
          call fail(status, "expected an array whose axis "//decimal(int(block%along, int64)) &
                    //" has "//decimal(block%ids)//" elements, the number of ids, received the " &
                    //"shape "//shown(shape))
        end if
      else if (size(shape) == 0 .or. any(shape(max(size(shape), 1):) /= block%ids)) then
        call fail(status, "expected an array whose last extent is "//decimal(block%ids) &
                  //", the number of ids, received the shape "//shown(shape))
      end if
    end select
  end subroutine

  subroutine free_c_block(block)
    type(c_ptr), intent(inout) :: block
    integer(c_int) :: ignored

    if (c_associated(block)) ignored = c_block_free(block)
    block = c_null_ptr
  end subroutine

end module
