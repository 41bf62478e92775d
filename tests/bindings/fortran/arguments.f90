!> The many forms that an array can take as an argument. Each is written, read back into a plain
!> array, and compared with what the compiler itself makes of it.
module arguments
  use checks
  implicit none
  private
  public :: test_arguments

  type :: particle
    integer(int8) :: flag
    integer :: n
    complex :: z
  end type

  type(cistern_collector) :: out
  type(cistern_writer) :: step
  type(cistern_reader) :: file

contains

  subroutine test_arguments()
    call out%open(MPI_COMM_SELF, "out/arguments", cistern_create)
    call try_sections()
    call try_components()
    call try_strings()
    call try_texts_after_strings()
    call try_all_ranks()
    call file%close()
    call out%close()
  end subroutine

  subroutine try_sections()
    integer, target :: a(-2:3, 0:4), list(30)
    integer, pointer :: shifted(:, :), remapped(:, :)
    integer, allocatable :: empty(:, :)
    integer :: i, last

    list = [(i, i=1, size(list))]
    a = reshape(list, shape(a))
    call try("lower bounds", a, [a], shape(a))
    call try("backwards", a(3:-2:-2, 4:0:-3), [a(3:-2:-2, 4:0:-3)], [3, 2])
    call try("transposed", transpose(a), [transpose(a)], [5, 6])
    call try("a vector subscript", a([3, -1], 1:3), [a([3, -1], 1:3)], [2, 3])
    call try("one row", a(1:1, :), [a(1, :)], [1, 5])
    call try("an element", a(1, 2), [a(1, 2)], [integer ::])
    shifted(7:, -9:) => a(::2, 1:)
    call try("new bounds", shifted, [shifted], [3, 4])
    remapped(0:2, 0:4) => list(::2)
    call try("a new rank", remapped, list(::2), [3, 5])
    call pass_on(a(2:-1:-1, ::2), a(2:-1:-1, ::2) + 0)

    last = -2
    call try("no rows", a(:, 1:last + 2), [integer ::], [6, 0])
    call try("bounds far apart", a(3:last, 4:last), [integer ::], [0, 0])
    call try("bounds two apart", a(0:last, :), [integer ::], [0, 5])
    allocate (empty(2, 3:last))
    call try("allocated without elements", empty, [integer ::], [2, 0])
  end subroutine

  subroutine pass_on(assumed_shape, expected)
    integer, intent(in) :: assumed_shape(5:, :), expected(:, :)

    call try("a dummy", assumed_shape, [expected], shape(expected))
    call try("a section of a dummy", assumed_shape(6::2, :), [expected(2::2, :)], [2, 3])
  end subroutine

  subroutine try_components()
    type(particle), target :: p(3, 2)
    complex, target :: z(4)
    integer, pointer :: n(:, :)
    real, pointer :: part(:)
    integer :: i

    p = reshape([(particle(0, i, cmplx(10 * i, -i)), i=1, 6)], shape(p))
    z = [(cmplx(i, -i), i=1, 4)]
    call try("a component", p%n, [1, 2, 3, 4, 5, 6], [3, 2])
    call try("a component backwards", p(3:1:-2, 2)%n, [6, 4], [2])
    n => p%n
    call try("a pointer to a component", n, [1, 2, 3, 4, 5, 6], [3, 2])
    call try("a section of that", n(2:, 2), [5, 6], [2])
    call try("that, borrowed", cistern_borrow(n), [1, 2, 3, 4, 5, 6], [3, 2])
    associate (named => p(:, 2)%n)
      call try("an associate name", named, [4, 5, 6], [3])
    end associate
    call try("imaginary parts", aimag(z), [-1, -2, -3, -4], [4])
    part => z%im
    call try("a pointer to parts", part, [-1, -2, -3, -4], [4])
    call try("parts, borrowed", cistern_borrow(part), [-1, -2, -3, -4], [4])
  end subroutine

  subroutine try_strings()
    character(5) :: words(2, 2), back(2, 2)
    character(:), allocatable, save :: deferred(:)
    character(5), allocatable :: texts(:)

    words = reshape(["alpha", "be   ", "     ", "delta"], shape(words))
    allocate (character(4) :: deferred(2))
    deferred(:) = ["one ", "four"]
    call out%begin(0, step)
    call step%write("matrix", words(2:1:-1, :))
    call step%write("substrings", words(:, 1)(2:3))
    call step%write("deferred", deferred)
    call step%write("none", words(1:0, 1))
    call step%commit()
    call out%read(0, file)
    call file%read_into("matrix", back)
    call check(all(back == words(2:1:-1, :)), "strings on two axes")
    call file%read("substrings", texts)
    call check(same(texts, ["lp", "e "]), "substrings")
    call file%read("deferred", texts)
    call check(same(texts, ["one ", "four"]), "strings of deferred length")
    call file%read("none", texts)
    call check(size(texts) == 0, "no strings")
  end subroutine

  !> An array of strings must not disturb the lengths of `options` and `errmsg`.
  subroutine try_texts_after_strings()
    character(30) :: choices(2) = [character(30) :: "", "compression = 'tight'"]
    character(:), allocatable :: deferred
    character(2) :: words(2) = ["ab", "cd"]

    call out%begin(0, step)
    call step%write("a", words, options=cistern_options("compression = 'gzip'", [2]))
    call step%put("b", words, options=trim(choices(1))//"compression = 'gzip'")
    call write_in_a_wrapper(words)
    call step%set_attribute("a", "words", words)
    call step%commit()
    call out%read(0, file)
    call file%read_into("missing", words, stat=stat, errmsg=message)
    call check_error(cistern_error_not_found, '"missing"')
    message(:) = repeat("#", len(message))
    call file%get_attribute("a", "missing", words, stat, message(3:300))
    call check(message(:2)//message(301:302) == "####", "beside a substring for errmsg")
    call check_error(cistern_error_not_found, '"missing"')

    deferred = repeat(" ", 300)
    call out%begin(0, step)
    call step%write("a", words, options=choices(2), stat=stat, errmsg=deferred)
    message = deferred
    call check_error(cistern_error_usage, "tight")
    call out%begin(0, step)
    call write_in_a_wrapper(words, choices(2), stat, message)
    call check_error(cistern_error_usage, "tight")
    call out%begin(0, step)
    call write_in_a_wrapper(words, choices(2), stat)
    call check(stat == cistern_error_usage, "an absent errmsg that is passed on")
    call out%begin(0, step)
    call step%write("a", words, cistern_flattened(), 0, stat, message)
    call check_error(cistern_error_usage, "options: expected a text")
  end subroutine

  subroutine write_in_a_wrapper(words, options, status, errmsg)
    character(*), intent(in) :: words(:)
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: errmsg

    call step%write("wrapped", words, options=options, stat=status, errmsg=errmsg)
  end subroutine

  subroutine try_all_ranks()
    integer :: a(2, 3, 2, 4, 2, 3, 5), i
    integer, allocatable :: a4(:, :, :, :), a5(:, :, :, :, :), a6(:, :, :, :, :, :)
    integer, allocatable :: a7(:, :, :, :, :, :, :)

    a = reshape([(i, i=1, size(a))], shape(a))
    call out%begin(0, step)
    call step%write("4", a(:, 2, :, 4:1:-1, 1, 2, :))
    call step%write("5", a(2, :, :, ::2, 1, :, 5:1:-1))
    call step%write("6", a(:, :, 1, :, :, 3:1:-1, 2:))
    call step%write("7", a(2:1:-1, 2:, :, ::3, :, :, 5:1:-2), options="compression = 'gzip'")
    call step%commit()
    call out%read(0, file)
    call file%read("4", a4)
    call file%read("5", a5)
    call file%read("6", a6)
    call file%read("7", a7)
    call check(all(a4 == a(:, 2, :, 4:1:-1, 1, 2, :)), "4 axes")
    call check(all(a5 == a(2, :, :, ::2, 1, :, 5:1:-1)), "5 axes")
    call check(all(a6 == a(:, :, 1, :, :, 3:1:-1, 2:)), "6 axes")
    call check(all(a7 == a(2:1:-1, 2:, :, ::3, :, :, 5:1:-2)), "7 axes")
  end subroutine

  subroutine try(what, values, elements, extents)
    character(*), intent(in) :: what
    type(*), intent(in) :: values(..)
    integer, intent(in) :: elements(:), extents(:)
    integer(int64), allocatable :: stored(:)

    call out%begin(0, step)
    call step%put("shaped", values)
    call step%write("flat", values, cistern_flattened(), stat=stat, errmsg=message)
    call check(stat == 0, what//": "//trim(message))
    if (stat /= 0) return
    call step%commit()
    call out%read(0, file)
    call file%read("flat", stored)
    call check(same(stored, elements), what//": the elements")
    call check(same(file%shape("shaped"), extents), what//": the shape")
  end subroutine

end module
