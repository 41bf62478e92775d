!> Which release of Cistern a program runs with.
module cistern_release
  use cistern_c_base, only: c_version
  use cistern_text, only: text_at
  implicit none
  private
  public :: cistern_version

contains

  !> Such as "1.2.0".
  function cistern_version()
    character(:), allocatable :: cistern_version

    cistern_version = text_at(c_version())
  end function

end module
