!> Recording an error, and handing it to the caller.
!>
!> A procedure of this binding keeps a `status`, which is 0 or the code of this thread's last error
!> in C. Each of its steps does nothing once the status is set, and it ends with `finish`.
module cistern_errors
  use, intrinsic :: iso_c_binding
  use cistern_c_base, only: c_error_message, c_fail
  use cistern_formatting, only: counts_as_c_does
  use cistern_mpi, only: abort_job
  use cistern_text, only: c_text, text_at
  implicit none
  private
  public :: cistern_fail, fail, fail_to_allocate, name_subject, last_message, finish

  integer, parameter, public :: cistern_error_usage = 1, cistern_error_mismatch = 2, &
                                cistern_error_not_found = 3, cistern_error_io = 4, &
                                cistern_error_format = 5, cistern_error_missing_filter = 6, &
                                cistern_error_peer = 7, cistern_error_other = 8, &
                                cistern_error_unsupported = 9, cistern_error_out_of_memory = 10, &
                                cistern_error_changed = 11

contains

  !> Makes an error of the program's own the last one, and returns `code`. It is a `stat` for the
  !> collector's `together`, or for the loader of its `restore`.
  integer function cistern_fail(code, message)
    integer, intent(in) :: code
    character(*), intent(in) :: message

    cistern_fail = c_fail(int(code, c_int), c_text(message))
  end function

  !> Records an error, by default of usage, unless there already is one.
  subroutine fail(status, message, code)
    integer, intent(inout) :: status
    character(*), intent(in) :: message
    integer, intent(in), optional :: code

    if (status /= 0) return
    status = cistern_error_usage
    if (present(code)) status = code
    status = cistern_fail(status, message)
  end subroutine

  !> For the `stat` of an `allocate` statement.
  subroutine fail_to_allocate(status, allocation)
    integer, intent(inout) :: status
    integer, intent(in) :: allocation

    if (allocation /= 0) call fail(status, "out of memory", cistern_error_out_of_memory)
  end subroutine

  !> Starts the message of an error as the core does, as in `read "fields/T": `.
  subroutine name_subject(status, action, name)
    integer, intent(inout) :: status
    character(*), intent(in) :: action, name

    if (status /= 0) status = cistern_fail(status, action//' "'//trim(name)//'": '//last_message())
  end subroutine

  function last_message()
    character(:), allocatable :: last_message

    last_message = text_at(c_error_message())
  end function

  !> Hands the outcome of a call to its caller, or without `stat` stops the job at an error.
  !> arrays.f90 tells why `errmsg` is `class(*)`.
  subroutine finish(status, stat, errmsg)
    integer, intent(in) :: status
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    character(:), allocatable :: message

    if (present(stat)) stat = status
    if (status == 0) return
    message = last_message()
    if (counts_as_c_does(message)) then
      message = message//" (as in the file: axes in reverse order, and counted from 0)"
    end if
    if (present(stat)) then
      if (present(errmsg)) call set_text(errmsg, message)
      return
    end if
    call abort_job(c_text(message), int(status, c_int))
    error stop 1
  end subroutine

  subroutine set_text(variable, text)
    class(*), intent(inout) :: variable
    character(*), intent(in) :: text

    select type (variable)
    type is (character(*))
      variable = text
    end select
  end subroutine

end module
