!> Writes out/types_2.h5, for judge.py, and reads it back. Also what `put` copies and borrows.
module types
  use checks
  implicit none
  private
  public :: test_types

  type :: particle
    integer(int8) :: flag
    real(real64) :: x(2)
    logical :: is_alive
    character(3) :: tag
  end type

contains

  subroutine test_types()
    type(cistern_collector) :: out
    type(cistern_writer) :: step
    type(cistern_reader) :: file

    call out%open(MPI_COMM_WORLD%MPI_VAL, "out/types", cistern_create)
    call out%begin(2, step)
    call write_types(step)
    call write_attributes(step)
    call write_components(step)
    call step%commit()
    call out%read(2, file)
    call read_types(file)
    call read_attributes(file)
    call read_components(file)
    call file%close()
    call out%close()
  end subroutine

  subroutine write_types(step)
    type(cistern_writer), intent(in) :: step
    integer :: n(2), deep(1, 2, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
    character(6) :: words(3)
    character(me) :: texts(1)

    n = [2 * me + 1, -2 * me - 2]
    call step%put("int8", int(n, int8))
    call step%put("int16", int(n, int16))
    call step%put("int32", n)
    call step%put("int64", n * 2_int64**40)
    call step%put("float32", real(n, real32))
    call step%put("float64", real(n, real64))
    call step%put("complex64", cmplx(n, 1, real32))
    call step%put("complex128", cmplx(n, 1, real64))
    call step%put("logical8", logical(n > 0, int8))
    call step%put("logical16", logical(n > 0, int16))
    call step%put("logical32", n > 0)
    call step%put("logical64", logical(n > 0, int64))
    deep = reshape([1, 2, 3, 4, 5, 6], shape(deep))
    call step%write("deep", deep)
    words = [character(6) :: "", " a b", "µm"//achar(48 + me)]
    call step%write("words", words(3:1:-1))
    call step%declare("one word", "four", [integer ::])
    texts(1) = repeat("x", me)
    call step%write("lengths", texts)
  end subroutine

  subroutine read_types(file)
    type(cistern_reader), intent(in) :: file
    integer, parameter :: n(8) = [1, -2, 3, -4, 5, -6, 7, -8]
    integer(int8), allocatable :: i8(:)
    integer(int16), allocatable :: i16(:)
    integer(int32), allocatable :: i32(:)
    integer(int64), allocatable :: i64(:)
    real(real32), allocatable :: r32(:)
    complex(real32), allocatable :: c32(:)
    complex(real64), allocatable :: c64(:)
    logical(int8), allocatable :: l8(:)
    logical(int16), allocatable :: l16(:)
    logical, allocatable :: l32(:)
    logical(int64), allocatable :: l64(:)
    character(4), allocatable :: texts(:)
    character(3), allocatable :: short(:)
    character(9) :: words(6)

    call file%read("int8", i8)
    call file%read("int32", i16)
    call file%read("int16", i32)
    call file%read("int64", i64)
    call check(all(i8 == n .and. i16 == n .and. i32 == n .and. i64 == n * 2_int64**40), "integers")
    call file%read("float64", r32)
    call file%read("complex64", c32)
    call file%read("complex128", c64)
    call check(all(nint(r32) == n .and. nint(real(c32)) == n .and. nint(aimag(c64)) == 1), "reals")
    call file%read("logical64", l8)
    call file%read("logical32", l16)
    call file%read("logical16", l32)
    call file%read("logical8", l64)
    call check(all((l8 .eqv. n > 0) .and. (l16 .eqv. n > 0) .and. (l32 .eqv. n > 0)) .and. &
               count(l64 .eqv. n > 0) == 8, "logicals")
    call file%read("words", texts, [4], [3])
    call check(same(texts, ["µm1", " a b", "    "]), "allocated strings")
    call file%read("words", short, stat=stat, errmsg=message)
    call check_error(cistern_error_mismatch, "the length 4 or more, received 3")
    words = "-"
    call file%read_into("words", words(5:1:-2), cistern_placed([12], [1]))
    call check(same(words, ["    ", "-   ", " a b", "-   ", "µm0", "-   "]), "filled strings")
    call file%read_into("one word", words(2:2))
    call check(words(2) == "", "a string without axes")
  end subroutine

  subroutine write_attributes(step)
    type(cistern_writer), intent(in) :: step
    character(12) :: unit = "K", name = "padded"
    integer :: matrix(4, 2)

    matrix = reshape([1, 2, 3, -1, 4, 5, 6, -1], shape(matrix))
    call step%set_attribute("int8", "literal", "K")
    call step%set_attribute("int8", name, unit)
    call step%set_attribute("int8", "substring", name(2:3))
    call step%set_attribute("int8", "expression", trim(name)//"!")
    call step%set_attribute("int8", "empty", "")
    call step%set_attribute("", "int8", 7_int8)
    call step%set_attribute("", "int64", 2_int64**40)
    call step%set_attribute("", "float32", 0.5)
    call step%set_attribute("", "complex128", (1.0_real64, 2.0_real64))
    call step%set_attribute("", "logical", .true.)
    call step%set_attribute("", "logicals", [.true., .false.])
    call step%set_attribute("", "row", matrix(2, :))
    call step%set_attribute("", "matrix", matrix(:3, :))
    call step%set_attribute("", "words", ["x   ", "    ", "long"])
    if (me == 2) call step%set_attribute(cistern_file, "code", "test")
  end subroutine

  subroutine read_attributes(file)
    type(cistern_reader), intent(in) :: file
    character(20), allocatable :: names(:)
    character(8) :: text, words(3)
    integer :: matrix(4, 2), turned(2, 3), number
    logical :: flags(2)

    call file%attributes("int8", names)
    call check(size(names) == 5 .and. names(1) == "empty", "attributes")
    call check(file%attribute_text(cistern_file, "code")//"." == "test.", "attribute_text")
    call check(same(file%attribute_shape("", "matrix"), [3, 2]), "attribute_shape")
    text = "########"
    call file%get_attribute("int8", "substring", text(2:5))
    call check(text == "#ad  ###", "an attribute into a substring")
    call file%get_attribute("", "words", words)
    call check(same(words, ["x   ", "    ", "long"]), "an attribute of strings")
    matrix = 0
    call file%get_attribute("", "matrix", matrix(2:, :))
    call check(all([matrix] == [0, 1, 2, 3, 0, 4, 5, 6]), "an attribute into a section")
    call file%get_attribute("", "int8", number)
    call file%get_attribute("", "logicals", flags)
    call check(number == 7 .and. flags(1) .and. .not. flags(2), "converted attributes")
    call file%get_attribute("", "matrix", matrix(1, :), stat, message)
    call check_error(cistern_error_usage, "expected room for 6")
    call file%get_attribute("", "matrix", turned, stat, message)
    call check_error(cistern_error_mismatch, '"matrix": expected an array of the shape (3, 2)')
    call file%get_attribute("int8", "expression", text(:3), stat, message)
    call check_error(cistern_error_mismatch, "expression")
  end subroutine

  !> The values change after they are queued. The file has the new ones only where Cistern was
  !> given the address of the original, and the old ones where it has made a copy of its own.
  subroutine write_components(step)
    type(cistern_writer), intent(in) :: step
    type(particle), allocatable, target :: p(:)
    real(real64), pointer :: y(:), backwards(:)
    logical, pointer :: is_alive(:)
    integer :: i

    allocate (p, source=[(particle(0, [0, 3 * me + i], .false., "p"//achar(48 + i)), i=1, 3)])
    call step%write("written", p%x(2))
    call step%write("tags", p%tag)
    y => p%x(2)
    backwards => p(3:1:-1)%x(2)
    is_alive => p%is_alive
    call step%put("copied", p%x(2))
    call step%put("copied pointer", y)
    call step%put("copied expression", 1 * y)
    call step%put("borrowed", cistern_borrow(y))
    call step%put("borrowed backwards", cistern_borrow(backwards))
    call step%put("borrowed logicals", cistern_borrow(is_alive))
    p%x(2) = -p%x(2)
    p(2)%is_alive = .true.
    call step%flush()
    call check(all(p%flag == 0) .and. p(3)%tag == "p3", "the particles after they are written")
  end subroutine

  subroutine read_components(file)
    type(cistern_reader), intent(in) :: file
    type(particle), allocatable, target :: p(:)
    real(real64), pointer :: y(:)
    integer :: i

    allocate (p(12), source=particle(5, 0, .false., "-"))
    y => p%x(2)
    call file%read_into("borrowed", cistern_borrow(y))
    call file%read_into("written", p%x(1))
    call file%read_into("tags", p%tag)
    call check(all([(nint(p(i)%x) == [i, -i], i=1, 12)]), "components that are read into")
    call check(all(p%flag == 5) .and. p(12)%tag == "p3", "the components beside them")
  end subroutine

end module
