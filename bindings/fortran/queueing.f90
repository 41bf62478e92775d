!> The local calls of a writer. A bad argument is no error of theirs, which would be on one rank
!> alone: the writer's next collective call reports it, on all ranks.
module cistern_queueing
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use cistern_blocks, only: cistern_block
  use cistern_c_writer
  use cistern_data, only: c_data
  use cistern_errors, only: fail, finish, last_message, name_subject
  use cistern_integers, only: get_integers, integer_of
  use cistern_shapes, only: reversed
  use cistern_text, only: c_path, c_text
  implicit none
  private
  public :: queue, handle_of, rank_of, check_unused, attach, detach, defer, share_failure

  type :: queue
    private
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: collector = c_null_ptr  !< Only to compare: it may have been closed.
    integer :: rank = 0  !< In the collector's communicator.
  contains
    procedure :: put, set_time, declare, resize, remove, reuse, reject, remove_attribute, abandon
    procedure, private :: set_single, set_vector, set_matrix
    !> Sets an attribute of a dataset, a group, the iteration (`""`) or `cistern_file`. One rank is
    !> enough, and ranks that set the same one must agree.
    generic :: set_attribute => set_single, set_vector, set_matrix
  end type

contains

  !> Queues a copy of `values`, or without a copy what `cistern_borrow` stands for.
  subroutine put(self, name, values, block, options, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: name
    type(*), intent(in), target :: values(..)
    type(cistern_block), intent(in), optional :: block
    class(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set(values, status)
    call data%set_options(options, status)
    call data%place(block, self%rank, status)
    if (status == 0) status = c_put(self%handle, c_text(name), data%type, data%address, &
                                    data%count, data%block, data%options, data%keep)
    call data%release()
    call defer(self, "write", name, status, stat, errmsg)
  end subroutine

  !> States the iteration's physical time, a real or an integer. The `units` are spelt as in the CF
  !> conventions: "s", "days since 2000-01-01". One rank is enough; ranks that state it must agree.
  subroutine set_time(self, time, units, stat, errmsg)
    class(queue), intent(in) :: self
    class(*), intent(in) :: time
    character(*), intent(in), optional :: units
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    select type (time)
    type is (real(real64))
      status = c_set_time(self%handle, time, c_text(units))
    type is (real(real32))
      status = c_set_time(self%handle, real(time, real64), c_text(units))
    type is (integer(int64))
      status = c_set_time(self%handle, real(time, real64), c_text(units))
    type is (integer(int32))
      status = c_set_time(self%handle, real(time, real64), c_text(units))
    class default
      status = c_reject(self%handle, c_text("set_time: expected a number of 4 or 8 bytes"))
    end select
    call finish(status, stat, errmsg)
  end subroutine

  !> A dataset with the type of the single value `mold`, which reads as zeros until it is written.
  subroutine declare(self, name, mold, shape, options, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: name
    class(*), intent(in), target :: mold
    type(*), intent(in) :: shape(:)
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: extents(:)
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_single(mold, status)
    call get_integers(shape, "shape", extents, status)
    if (status == 0) status = c_declare(self%handle, c_text(name), data%type, &
                                        size(extents, kind=c_int), reversed(extents), &
                                        c_text(options))
    call data%release()
    call defer(self, "declare", name, status, stat, errmsg)
  end subroutine

  !> Grows or cuts a resizable dataset, before the queued blocks are written.
  subroutine resize(self, name, shape, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: name
    type(*), intent(in) :: shape(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: extents(:)
    integer :: status

    status = 0
    call get_integers(shape, "shape", extents, status)
    if (status == 0) status = c_resize(self%handle, c_text(name), size(extents, kind=c_int), &
                                       reversed(extents))
    call defer(self, "resize", name, status, stat, errmsg)
  end subroutine

  !> Unlinks a dataset or a group. One that is missing is an error, unless `if_present` is true.
  subroutine remove(self, path, if_present, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path
    logical, intent(in), optional :: if_present
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical :: may_be_missing

    may_be_missing = .false.
    if (present(if_present)) may_be_missing = if_present
    if (may_be_missing) then
      call finish(int(c_remove_if_present(self%handle, c_text(path))), stat, errmsg)
    else
      call finish(int(c_remove(self%handle, c_text(path))), stat, errmsg)
    end if
  end subroutine

  !> Links to what an earlier iteration has at `path`, in place of writing it again.
  subroutine reuse(self, path, iteration, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path
    class(*), intent(in) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    number = integer_of(iteration, "iteration", status)
    if (status == 0) status = c_reuse(self%handle, c_text(path), number)
    call defer(self, "reuse", path, status, stat, errmsg)
  end subroutine

  !> Makes the next collective call fail on every rank, as a usage error with this text.
  subroutine reject(self, reason, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: reason
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(int(c_reject(self%handle, c_text(reason))), stat, errmsg)
  end subroutine

  subroutine set_single(self, path, name, value, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path, name
    class(*), intent(in), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable, target :: owner
    type(c_data) :: data
    integer :: status

    status = 0
    select type (value)
    type is (character(*))
      owner = c_text(path)
      status = c_set_string_attribute(self%handle, c_path(owner), c_text(name), c_text(value))
      call finish(status, stat, errmsg)
    class default
      call data%set_single(value, status)
      call set_data(self, path, name, data, status, stat, errmsg)
    end select
  end subroutine

  subroutine set_vector(self, path, name, value, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path, name
    type(*), intent(in), target :: value(:)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_dense(value, status)
    call set_data(self, path, name, data, status, stat, errmsg)
  end subroutine

  subroutine set_matrix(self, path, name, value, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path, name
    type(*), intent(in), target :: value(:, :)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set_dense(value, status)
    call set_data(self, path, name, data, status, stat, errmsg)
  end subroutine

  subroutine set_data(self, path, name, data, status, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path, name
    type(c_data), intent(inout) :: data
    integer, intent(inout) :: status
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    character(:), allocatable, target :: owner

    owner = c_text(path)
    if (status == 0) status = c_set_array_attribute(self%handle, c_path(owner), c_text(name), &
                                                    data%type, data%address, data%axes(), &
                                                    data%c_shape())
    call data%release()
    call defer(self, "attribute", name, status, stat, errmsg)
  end subroutine

  subroutine remove_attribute(self, path, name, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: path, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable, target :: owner

    owner = c_text(path)
    call finish(int(c_remove_attribute(self%handle, c_path(owner), c_text(name))), stat, errmsg)
  end subroutine

  !> Gives up the iteration, and never waits. Ranks that go on with it get `cistern_error_peer`.
  !> For a writer that has ended it does nothing.
  subroutine abandon(self)
    class(queue), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_abandon(detach(self))
  end subroutine

  !> Ends a local call: leaves its error, if there is one, to the next collective call. What remains
  !> for the caller is only that the writer is not open.
  subroutine defer(self, action, name, status, stat, errmsg)
    class(queue), intent(in) :: self
    character(*), intent(in) :: action, name
    integer, intent(inout) :: status
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg

    call leave_to_next_round(self, action, name, status)
    call finish(status, stat, errmsg)
  end subroutine

  !> In place of a collective call that this rank cannot make: fails that round on all ranks.
  subroutine share_failure(self, action, name, status)
    class(queue), intent(in) :: self
    character(*), intent(in) :: action, name
    integer, intent(inout) :: status

    call leave_to_next_round(self, action, name, status)
    status = c_flush(self%handle)
  end subroutine

  subroutine leave_to_next_round(self, action, name, status)
    class(queue), intent(in) :: self
    character(*), intent(in) :: action, name
    integer, intent(inout) :: status

    call name_subject(status, action, name)
    if (status /= 0) status = c_reject(self%handle, c_text(last_message()))
  end subroutine

  type(c_ptr) function handle_of(self)
    class(queue), intent(in) :: self

    handle_of = self%handle
  end function

  integer function rank_of(self)
    class(queue), intent(in) :: self

    rank_of = self%rank
  end function

  !> Before the `begin` of `collector`. An open iteration of another collector would be dropped in
  !> silence, so both it and the `begin` fail. Rejecting one that has ended is an error of C.
  subroutine check_unused(self, collector, status)
    class(queue), intent(in) :: self
    type(c_ptr), intent(in) :: collector
    integer, intent(out) :: status
    character(*), parameter :: reason = "begin: the writer still has an open iteration of " &
                               //"another collector; commit or abandon that first"

    status = 0
    if (.not. c_associated(self%handle) .or. c_associated(self%collector, collector)) return
    if (c_reject(self%handle, c_text(reason)) == 0) call fail(status, reason)
  end subroutine

  !> Takes over a writer of C, in place of one whose iteration has failed.
  subroutine attach(self, handle, collector, rank)
    class(queue), intent(inout) :: self
    type(c_ptr), intent(in) :: handle, collector
    integer, intent(in) :: rank

    call self%abandon()
    self%handle = handle
    self%collector = collector
    self%rank = rank
  end subroutine

  !> Hands the writer of C to a call that releases it.
  type(c_ptr) function detach(self)
    class(queue), intent(inout) :: self

    detach = self%handle
    self%handle = c_null_ptr
  end function

end module
