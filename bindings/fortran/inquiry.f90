!> What a reader tells about an iteration, apart from the values of its datasets. All of it is
!> local. After an error, a list or a text is empty.
module cistern_inquiry
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use cistern_c_block, only: c_type_name
  use cistern_c_reader
  use cistern_data, only: c_data, free_c_type
  use cistern_errors, only: fail, finish, name_subject
  use cistern_formatting, only: decimal, shown
  use cistern_integers, only: get_integers
  use cistern_lists, only: c_list, take_texts
  use cistern_shapes, only: grid_coordinates, reversed
  use cistern_text, only: c_path, c_text, take_text, text_at
  implicit none
  private
  public :: contents, reader_handle, attach_reader, get_shape, c_threads, c_unchecked

  type :: contents
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: rank = 0
    integer :: ranks = 0  !< Of the collector's communicator, or 0 without one.
  contains
    procedure :: open => open_file
    procedure :: close => close_file
    procedure :: contains => has_name
    procedure :: shape => dataset_shape
    procedure :: datasets, groups, type_name, dimensions, share
    procedure :: attributes, attribute_shape, attribute_text
    procedure, private :: get_single, get_vector, get_matrix
    !> Fills a variable that has as many elements as the attribute, and with two axes its shape.
    generic :: get_attribute => get_single, get_vector, get_matrix
  end type

contains

  !> Opens any HDF5 file, without MPI. Names are relative to `/`. One read uses at most `threads`
  !> threads; by default, this process's share of the cores. With `unchecked`, the file's seal is
  !> ignored, so damage may read as wrong values.
  subroutine open_file(self, path, stat, errmsg, threads, unchecked)
    class(contents), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer, intent(in), optional :: threads
    logical, intent(in), optional :: unchecked

    call attach_reader(self, c_null_ptr, 0, 0)
    call finish(int(c_open_file(c_text(path), c_threads(threads), c_unchecked(unchecked), &
                                self%handle)), stat, errmsg)
  end subroutine

  integer(c_int) function c_unchecked(unchecked)
    logical, intent(in), optional :: unchecked

    c_unchecked = 0
    if (present(unchecked)) c_unchecked = merge(1, 0, unchecked)
  end function

  !> 0 stands for the default.
  integer(c_int) function c_threads(threads)
    integer, intent(in), optional :: threads

    c_threads = 0
    if (present(threads)) c_threads = int(threads, c_int)
  end function

  !> May be repeated.
  subroutine close_file(self)
    class(contents), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_reader_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Whether there is a dataset or a group of this name.
  logical function has_name(self, name, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found
    integer :: status

    status = c_contains(self%handle, c_text(name), found)
    if (status /= 0) found = 0
    has_name = found /= 0
    call finish(status, stat, errmsg)
  end function

  !> Full paths, sorted.
  subroutine datasets(self, names, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), allocatable, intent(out) :: names(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_list) :: list
    integer :: status

    status = c_datasets(self%handle, list%address, list%count)
    call take_texts(list, names, status)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine groups(self, names, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), allocatable, intent(out) :: names(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_list) :: list
    integer :: status

    status = c_groups(self%handle, list%address, list%count)
    call take_texts(list, names, status)
    call finish(status, stat, errmsg)
  end subroutine

  function dataset_shape(self, name, stat, errmsg) result(shape)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: shape(:)
    integer :: status

    status = 0
    call get_shape(self, name, shape, status)
    call finish(status, stat, errmsg)
  end function

  subroutine get_shape(self, name, shape, status)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    integer(int64), allocatable, intent(out) :: shape(:)
    integer, intent(inout) :: status
    integer(c_int64_t) :: extents(max_axes)
    integer(c_int) :: axes

    if (status == 0) status = c_dataset_shape(self%handle, c_text(name), axes, extents)
    if (status /= 0) axes = 0
    allocate (shape, source=reversed(extents(:axes)))
  end subroutine

  !> The type of a dataset's elements, as in `float32`, `int64` or `bool`.
  function type_name(self, name, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: type_name
    type(c_ptr) :: type, text
    integer :: status

    type_name = ""
    status = c_dataset_type(self%handle, c_text(name), type)
    if (status == 0) status = c_type_name(type, text)
    if (status == 0) type_name = text_at(text)
    call free_c_type(type)
    call finish(status, stat, errmsg)
  end function

  !> The names of a dataset's axes, if all have one.
  subroutine dimensions(self, name, names, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    character(*), allocatable, intent(out) :: names(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_list) :: list
    integer :: status

    status = c_dataset_dimensions(self%handle, c_text(name), list%address, list%count)
    call take_texts(list, names, status)
    names(:) = names(size(names):1:-1)
    call finish(status, stat, errmsg)
  end subroutine

  !> This rank's even part of a dataset: along its last axis, or its tile on a process `grid` that
  !> is numbered as for `cistern_tiled`. Without a collector, all of it.
  subroutine share(self, name, offset, shape, grid, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: name
    integer(int64), allocatable, intent(out) :: offset(:), shape(:)
    type(*), intent(in), optional :: grid(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: whole(:), parts(:), place(:)
    integer :: status, axis

    status = 0
    call get_shape(self, name, whole, status)
    if (present(grid) .and. self%ranks > 0 .and. status == 0) then
      call get_integers(grid, "grid", parts, status)
      if (size(parts) /= size(whole) .or. any(parts < 1 .or. parts > self%ranks) .or. &
          abs(product(real(parts, c_double)) - self%ranks) > 0.5) then
        call fail(status, "expected a grid of "//decimal(self%ranks)//" ranks with the axes of " &
                  //shown(whole)//", received "//shown(parts))
      end if
      call name_subject(status, "share", name)
    else
      parts = [(int(merge(max(self%ranks, 1), 1, axis == size(whole)), int64), axis=1, size(whole))]
    end if
    if (status == 0) then
      place = grid_coordinates(parts, self%rank)
      offset = 1 + whole / parts * place + min(place, mod(whole, parts))
      shape = whole / parts + merge(1, 0, place < mod(whole, parts))
    else
      allocate (offset(0), shape(0))
    end if
    call finish(status, stat, errmsg)
  end subroutine

  !> The names of the attributes of a dataset, a group, the iteration (`""`) or `cistern_file`.
  subroutine attributes(self, path, names, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path
    character(*), allocatable, intent(out) :: names(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable, target :: owner
    type(c_list) :: list
    integer :: status

    owner = c_text(path)
    status = c_attributes(self%handle, c_path(owner), list%address, list%count)
    call take_texts(list, names, status)
    call finish(status, stat, errmsg)
  end subroutine

  function attribute_shape(self, path, name, stat, errmsg) result(shape)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: shape(:)
    character(:), allocatable, target :: owner
    integer(c_int64_t) :: extents(max_axes)
    integer(c_int) :: axes
    integer :: status

    owner = c_text(path)
    status = c_attribute_shape(self%handle, c_path(owner), c_text(name), axes, extents)
    if (status /= 0) axes = 0
    allocate (shape, source=reversed(extents(:axes)))
    call finish(status, stat, errmsg)
  end function

  !> An attribute that is one string, at its own length.
  function attribute_text(self, path, name, stat, errmsg) result(text)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    character(:), allocatable, target :: owner
    type(c_ptr) :: address

    owner = c_text(path)
    call finish(int(c_read_string_attribute(self%handle, c_path(owner), c_text(name), address)), &
                stat, errmsg)
    call take_text(address, text)
  end function

  subroutine get_single(self, path, name, value, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    class(*), intent(inout), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_single(value, status)
    call get_data(self, path, name, data, status, stat, errmsg)
  end subroutine

  subroutine get_vector(self, path, name, value, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    type(*), intent(inout), target :: value(:)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_dense(value, status)
    call get_data(self, path, name, data, status, stat, errmsg)
  end subroutine

  subroutine get_matrix(self, path, name, value, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    type(*), intent(inout), target :: value(:, :)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_dense(value, status)
    call get_data(self, path, name, data, status, stat, errmsg)
  end subroutine

  subroutine get_data(self, path, name, data, status, stat, errmsg)
    class(contents), intent(in) :: self
    character(*), intent(in) :: path, name
    type(c_data), intent(inout) :: data
    integer, intent(inout) :: status
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    character(:), allocatable, target :: owner
    integer(int64), allocatable :: stored(:)

    owner = c_text(path)
    call name_subject(status, "attribute", name)
    if (status == 0 .and. data%axes() == 2) stored = self%attribute_shape(path, name, status)
    if (status == 0 .and. data%axes() == 2) then
      call data%expect_shape(stored, status)
      call name_subject(status, "attribute", name)
    end if
    if (status == 0) status = c_read_attribute(self%handle, c_path(owner), c_text(name), &
                                               data%type, data%address, data%count)
    call data%fill_array(status)
    call data%release()
    call finish(status, stat, errmsg)
  end subroutine

  type(c_ptr) function reader_handle(self)
    class(contents), intent(in) :: self

    reader_handle = self%handle
  end function

  !> Takes over a reader of C, in place of the one that it has.
  subroutine attach_reader(self, handle, rank, ranks)
    class(contents), intent(inout) :: self
    type(c_ptr), intent(in) :: handle
    integer, intent(in) :: rank, ranks

    call self%close()
    self%handle = handle
    self%rank = rank
    self%ranks = ranks
  end subroutine

end module
