!> The parts of MPI's modules that the examples and tests use, for a compiler that cannot read those
!> of the MPI at hand. They call that MPI through `mpif.h`, which serves any compiler.
module mpi
  implicit none
  include "mpif.h"
end module

module mpi_f08
  use, intrinsic :: iso_c_binding
  use mpi, only: MPI_BYTE, MPI_CHARACTER, MPI_IN_PLACE, MPI_INTEGER, MPI_MAX, MPI_MIN, MPI_REAL8, &
                 MPI_STATUS_IGNORE, MPI_SUM, MPI_THREAD_MULTIPLE, world => MPI_COMM_WORLD, &
                 self => MPI_COMM_SELF, no_comm => MPI_COMM_NULL, no_info => MPI_INFO_NULL
  implicit none
  private :: world, self, no_comm, no_info, error, first_byte

  type, bind(C) :: MPI_Comm
    integer :: MPI_VAL
  end type

  type, bind(C) :: MPI_Info
    integer :: MPI_VAL
  end type

  type(MPI_Comm), parameter :: MPI_COMM_WORLD = MPI_Comm(world), MPI_COMM_SELF = MPI_Comm(self), &
                               MPI_COMM_NULL = MPI_Comm(no_comm)
  type(MPI_Info), parameter :: MPI_INFO_NULL = MPI_Info(no_info)

  integer :: error  ! Never read, since MPI's errors end the job.

contains

  ! Each calls its namesake of `mpif.h` by the second name that MPI has for it.

  subroutine MPI_Init()
    call PMPI_Init(error)
  end subroutine

  subroutine MPI_Init_thread(required, provided)
    integer :: required, provided
    call PMPI_Init_thread(required, provided, error)
  end subroutine

  subroutine MPI_Finalize()
    call PMPI_Finalize(error)
  end subroutine

  subroutine MPI_Comm_rank(comm, rank)
    type(MPI_Comm) :: comm
    integer :: rank
    call PMPI_Comm_rank(comm%MPI_VAL, rank, error)
  end subroutine

  subroutine MPI_Comm_size(comm, ranks)
    type(MPI_Comm) :: comm
    integer :: ranks
    call PMPI_Comm_size(comm%MPI_VAL, ranks, error)
  end subroutine

  subroutine MPI_Comm_free(comm)
    type(MPI_Comm) :: comm
    call PMPI_Comm_free(comm%MPI_VAL, error)
  end subroutine

  subroutine MPI_Dims_create(ranks, axes, grid)
    integer :: ranks, axes, grid(*)
    call PMPI_Dims_create(ranks, axes, grid, error)
  end subroutine

  subroutine MPI_Cart_create(comm, axes, grid, periodic, reorder, cart)
    type(MPI_Comm) :: comm, cart
    integer :: axes, grid(*)
    logical :: periodic(*), reorder
    call PMPI_Cart_create(comm%MPI_VAL, axes, grid, periodic, reorder, cart%MPI_VAL, error)
  end subroutine

  subroutine MPI_Cart_coords(cart, rank, axes, place)
    type(MPI_Comm) :: cart
    integer :: rank, axes, place(*)
    call PMPI_Cart_coords(cart%MPI_VAL, rank, axes, place, error)
  end subroutine

  subroutine MPI_Cart_shift(cart, axis, distance, from, to)
    type(MPI_Comm) :: cart
    integer :: axis, distance, from, to
    call PMPI_Cart_shift(cart%MPI_VAL, axis, distance, from, to, error)
  end subroutine

  subroutine MPI_Barrier(comm)
    type(MPI_Comm) :: comm
    call PMPI_Barrier(comm%MPI_VAL, error)
  end subroutine

  subroutine MPI_Bcast(text, count, datatype, root, comm)
    character(*) :: text
    integer :: count, datatype, root
    type(MPI_Comm) :: comm
    call PMPI_Bcast(text, count, datatype, root, comm%MPI_VAL, error)
  end subroutine

  subroutine MPI_Allreduce(given, reduced, count, datatype, operation, comm)
    type(*), target :: given(..), reduced(..)
    integer :: count, datatype, operation
    type(MPI_Comm) :: comm
    call PMPI_Allreduce(first_byte(given), first_byte(reduced), count, datatype, operation, &
                        comm%MPI_VAL, error)
  end subroutine

  subroutine MPI_Sendrecv(sent, sent_count, sent_type, to, sent_tag, received, count, datatype, &
                          from, tag, comm, status)
    type(*), target :: sent(..), received(..)
    integer :: sent_count, sent_type, to, sent_tag, count, datatype, from, tag, status(*)
    type(MPI_Comm) :: comm
    call PMPI_Sendrecv(first_byte(sent), sent_count, sent_type, to, sent_tag, &
                       first_byte(received), count, datatype, from, tag, comm%MPI_VAL, status, error)
  end subroutine

  subroutine MPI_Sendrecv_replace(values, count, datatype, to, sent_tag, from, tag, comm, status)
    type(*), target :: values(..)
    integer :: count, datatype, to, sent_tag, from, tag, status(*)
    type(MPI_Comm) :: comm
    call PMPI_Sendrecv_replace(first_byte(values), count, datatype, to, sent_tag, from, tag, &
                               comm%MPI_VAL, status, error)
  end subroutine

  !> Of a contiguous buffer.
  function first_byte(buffer)
    type(*), target :: buffer(..)
    integer(c_int8_t), pointer :: first_byte
    call c_f_pointer(c_loc(buffer), first_byte)
  end function

end module
