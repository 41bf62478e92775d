!> What this binding needs of MPI, without MPI's modules, which another compiler may have built.
module cistern_mpi
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: MPI_Comm, MPI_Info, get_place, abort_job

  ! As the MPI standard defines them. To Fortran, `bind(C)` types of the same name and components
  ! are one type, so these are the types of `mpi_f08`.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  type, bind(C) :: MPI_Info
    integer(c_int) :: MPI_VAL
  end type

  interface
    subroutine get_place(comm, rank, ranks) bind(C, name="cistern_fortran_place")
      import
      integer(c_int), value :: comm
      integer(c_int), intent(out) :: rank, ranks
    end subroutine

    !> Prints the message, and returns only if MPI is not running.
    subroutine abort_job(message, status) bind(C, name="cistern_fortran_abort")
      import
      character(kind=c_char), intent(in) :: message(*)
      integer(c_int), value :: status
    end subroutine
  end interface

end module
