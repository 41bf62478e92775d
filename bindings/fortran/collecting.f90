!> A series of iterations, as the ranks of a communicator see it.
module cistern_collecting
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use cistern_blocks, only: cistern_block
  use cistern_c_collector
  use cistern_data, only: c_data
  use cistern_errors, only: fail, finish, name_subject
  use cistern_histories, only: cistern_history, open_history
  use cistern_inquiry, only: attach_reader, reader_handle
  use cistern_integers, only: integer_of
  use cistern_lists, only: c_list, take_integers
  use cistern_mpi, only: MPI_Comm, MPI_Info, get_place
  use cistern_queueing, only: attach, check_unused
  use cistern_reading, only: cistern_reader
  use cistern_restoring, only: cistern_loader, restore_with
  use cistern_statistics, only: cistern_stats, get_stats
  use cistern_text, only: c_text
  use cistern_writing, only: cistern_writer
  implicit none
  private
  public :: cistern_collector

  !> What `begin` does with an iteration that exists: it replaces it; keeps its contents, and
  !> replaces a name that is written again; writes into its datasets; or fails.
  integer, parameter, public :: cistern_create = 0, cistern_append = 1, cistern_read_write = 2, &
                                cistern_read_only = 3

  !> In place of an iteration, where there is none.
  integer(int64), parameter, public :: cistern_none = -1

  !> Every call but `abandon` and `stats` is collective, with the same arguments on all ranks. Each
  !> first finishes a background commit, and reports its failure.
  type :: cistern_collector
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: rank = 0, ranks = 0
  contains
    procedure, private :: open_mpi, open_mpi_f08
    generic :: open => open_mpi, open_mpi_f08
    procedure :: close => close_series
    procedure :: read => open_iteration
    procedure :: wait => wait_for_commit
    procedure :: begin, history, restore, read_into, iterations, latest, wait_for_next
    procedure :: remove, remove_after, together, stats, abandon
  end type

contains

  !> `name` is a base (`sim` gives `sim_100.h5`), a pattern (`sim_%06T.h5`), or a name ending in
  !> `.h5` for one file that holds all iterations. `options` is TOML, JSON, or `@` and a file.
  subroutine open_mpi(self, comm, name, access, options, info, stat, errmsg)
    class(cistern_collector), intent(inout) :: self
    integer, intent(in) :: comm
    character(*), intent(in) :: name
    integer, intent(in) :: access
    character(*), intent(in), optional :: options
    integer, intent(in), optional :: info
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int), allocatable :: hints
    integer :: status

    status = 0
    if (present(info)) hints = int(info, c_int)
    if (c_associated(self%handle)) call fail(status, "the collector is already open")
    status = c_together_on_f(int(comm, c_int), int(status, c_int))
    if (status == 0) status = c_open_f(int(comm, c_int), c_text(name), int(access, c_int), &
                                       c_text(options), hints, self%handle)
    if (status == 0) call get_place(int(comm, c_int), self%rank, self%ranks)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine open_mpi_f08(self, comm, name, access, options, info, stat, errmsg)
    class(cistern_collector), intent(inout) :: self
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: name
    integer, intent(in) :: access
    character(*), intent(in), optional :: options
    type(MPI_Info), intent(in), optional :: info
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer, allocatable :: hints

    if (present(info)) hints = info%MPI_VAL
    call open_mpi(self, comm%MPI_VAL, name, access, options, hints, stat, errmsg)
  end subroutine

  !> Abandons an open iteration. The collector is then closed, even if this fails. May be repeated.
  subroutine close_series(self, stat, errmsg)
    class(cistern_collector), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    status = 0
    if (c_associated(self%handle)) status = c_close(self%handle)
    self%handle = c_null_ptr
    call finish(status, stat, errmsg)
  end subroutine

  !> Local, for a rank that has failed and cannot tell whether the others have. Closes, and waits
  !> for them only for a moment. Those that go on get `cistern_error_peer`.
  subroutine abandon(self)
    class(cistern_collector), intent(inout) :: self
    integer(c_int) :: ignored

    if (c_associated(self%handle)) ignored = c_abandon_collector(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Starts an iteration, creating directories as needed. One may be open at a time.
  subroutine begin(self, iteration, step, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: iteration
    type(cistern_writer), intent(inout) :: step
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    type(c_ptr) :: handle
    integer :: status

    call check_unused(step, self%handle, status)
    call get_iteration(self, iteration, number, status)
    if (status == 0) status = c_begin(self%handle, number, handle)
    if (status == 0) call attach(step, handle, self%handle, self%rank)
    call finish(status, stat, errmsg)
  end subroutine

  !> Starts or continues a history: "energy" of the series "out/sim" is the file out/sim.energy.h5.
  subroutine history(self, name, table, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    character(*), intent(in) :: name
    type(cistern_history), intent(inout) :: table
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    call open_history(table, self%handle, name, status)
    call finish(status, stat, errmsg)
  end subroutine

  !> Finishes a background commit.
  subroutine wait_for_commit(self, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(int(c_wait(self%handle)), stat, errmsg)
  end subroutine

  !> Opens a committed iteration.
  subroutine open_iteration(self, iteration, file, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: iteration
    type(cistern_reader), intent(inout) :: file
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    type(c_ptr) :: handle
    integer :: status

    handle = c_null_ptr
    status = 0
    call get_iteration(self, iteration, number, status)
    if (status == 0) status = c_open_iteration(self%handle, number, handle)
    call attach_reader(file, handle, self%rank, self%ranks)
    call finish(status, stat, errmsg)
  end subroutine

  !> Calls `load` with the newest iteration, and with older ones for as long as any rank meets
  !> damage. `iteration` receives the one that loaded, or `cistern_none` for an empty series.
  subroutine restore(self, load, iteration, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    procedure(cistern_loader) :: load
    class(*), intent(inout) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    call restore_with(self%handle, self%rank, self%ranks, load, iteration, status)
    call finish(status, stat, errmsg)
  end subroutine

  !> As the reader's `read_into` with an indexed block, but each byte of the file is read by one
  !> rank only, which sends it to those that ask for it.
  subroutine read_into(self, file, name, values, block, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    type(cistern_reader), intent(in) :: file
    character(*), intent(in) :: name
    type(*), target :: values(..)
    type(cistern_block), intent(in) :: block
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_data) :: data
    integer :: status

    status = 0
    call data%set(values, status)
    call data%place(block, self%rank, status)
    call name_subject(status, "read", name)
    status = c_together(self%handle, int(status, c_int))
    if (status == 0) status = c_read_together(self%handle, reader_handle(file), c_text(name), &
                                              data%type, data%address, data%count, data%block)
    call data%fill_array(status)
    call data%release()
    call finish(status, stat, errmsg)
  end subroutine

  !> The committed iterations, ascending.
  function iterations(self, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: iterations(:)
    type(c_list) :: list

    call finish(int(c_iterations(self%handle, list%address, list%count)), stat, errmsg)
    iterations = take_integers(list)
  end function

  !> The last of them, or `cistern_none`.
  integer(int64) function latest(self, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    status = c_latest(self%handle, latest)
    if (status /= 0) latest = cistern_none
    call finish(status, stat, errmsg)
  end function

  !> Follows a running job: the first iteration above `after`, which may be `cistern_none`. Gives
  !> `cistern_none` if there is none in time.
  integer(int64) function wait_for_next(self, after, seconds, stat, errmsg) result(next)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: after
    real(real64), intent(in) :: seconds
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    call get_iteration(self, after, number, status)
    if (status == 0) status = c_wait_for_next(self%handle, number, seconds, next)
    if (status /= 0) next = cistern_none
    call finish(status, stat, errmsg)
  end function

  subroutine remove(self, iteration, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    call get_iteration(self, iteration, number, status)
    if (status == 0) status = c_remove_iteration(self%handle, number)
    call finish(status, stat, errmsg)
  end subroutine

  !> Deletes all iterations above this one, as after a restart from it.
  subroutine remove_after(self, iteration, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: iteration
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: number
    integer :: status

    status = 0
    call get_iteration(self, iteration, number, status)
    if (status == 0) status = c_remove_after(self%handle, number)
    call finish(status, stat, errmsg)
  end subroutine

  !> Agrees on the outcome of local work. `own` is 0, or the `stat` of this rank's last failed call,
  !> or from `cistern_fail`. All ranks get the error of the lowest one that has one.
  subroutine together(self, own, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    integer, value :: own
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(int(c_together(self%handle, int(own, c_int))), stat, errmsg)
  end subroutine

  !> Local. Of the iteration that was begun last: this rank's figures so far, and once it is
  !> published, those of all ranks.
  type(cistern_stats) function stats(self, stat, errmsg)
    class(cistern_collector), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    call get_stats(self%handle, stats, status)
    call finish(status, stat, errmsg)
  end function

  !> A rank that has an error, or whose argument is no integer, tells the others. They meet it in
  !> their own first check.
  subroutine get_iteration(self, iteration, number, status)
    class(cistern_collector), intent(in) :: self
    class(*), intent(in) :: iteration
    integer(int64), intent(out) :: number
    integer, intent(inout) :: status

    number = integer_of(iteration, "iteration", status)
    if (status /= 0) status = c_together(self%handle, int(status, c_int))
  end subroutine

end module
