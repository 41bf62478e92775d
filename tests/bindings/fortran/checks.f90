!> What all the tests share. A failed check is printed, and the run goes on.
module checks
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use cistern
  implicit none

  integer :: me = 0, ranks = 1, failures = 0
  integer :: stat
  character(600) :: message = ""

  interface same
    module procedure same_lists, same_texts
  end interface

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    failures = failures + 1
    write (error_unit, "(a, i0, 2a)") "rank ", me, " FAILED: ", what
  end subroutine

  !> The last call, which was given `stat` and `message`, has failed in this way.
  subroutine check_error(code, text)
    integer, intent(in) :: code
    character(*), intent(in) :: text

    call check(stat == code .and. index(message, text) > 0, &
               "expected `"//text//"`, received code "//achar(48 + stat)//": "//trim(message))
    message = ""
  end subroutine

  !> Collective. The same, and all ranks have the same text.
  subroutine check_common_error(code, text)
    integer, intent(in) :: code
    character(*), intent(in) :: text
    character(len(message)) :: first

    first = message
    call MPI_Bcast(first, len(first), MPI_CHARACTER, 0, MPI_COMM_WORLD)
    call check(first == message, "rank 0 has another error than "//trim(message))
    call check_error(code, text)
  end subroutine

  logical function same_lists(actual, expected)
    integer(int64), intent(in) :: actual(:)
    integer, intent(in) :: expected(:)

    same_lists = size(actual) == size(expected)
    if (same_lists) same_lists = all(actual == expected)
  end function

  logical function same_texts(actual, expected)
    character(*), intent(in) :: actual(:), expected(:)

    same_texts = size(actual) == size(expected)
    if (same_texts) same_texts = all(actual == expected)
  end function

  !> The cells from `lo` to `hi` of the field that judge.py expects: each holds its own indices.
  function field(lo, hi)
    integer, intent(in) :: lo(3), hi(3)
    integer :: field(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), x, y, z

    do concurrent(x=lo(1):hi(1), y=lo(2):hi(2), z=lo(3):hi(3))
      field(x, y, z) = x + 100 * y + 10000 * z
    end do
  end function

end module
