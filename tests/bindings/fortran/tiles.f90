!> With the module `mpi`: uneven tiles on a grid of 2 x 3, where no other numbering gives the field.
program tiles
  use mpi
  use cistern
  implicit none
  integer, parameter :: grid(2) = [2, 3], x_edges(0:2) = [0, 3, 7], y_edges(0:3) = [0, 1, 3, 6]
  type(cistern_collector) :: out
  type(cistern_writer) :: step
  integer :: t(7, 6), cart, rank, at(2), x, y, error

  call MPI_Init(error)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, grid, [.false., .false.], .false., cart, error)
  call MPI_Comm_rank(cart, rank, error)
  call MPI_Cart_coords(cart, rank, 2, at, error)
  t = reshape([((x + 100 * y, x=1, 7), y=1, 6)], shape(t))
  call out%open(cart, "out/tiles", cistern_create, info=MPI_INFO_NULL)
  call out%begin(0, step)
  call step%write("T", t(x_edges(at(1)) + 1:x_edges(at(1) + 1), &
                         y_edges(at(2)) + 1:y_edges(at(2) + 1)), cistern_tiled(grid))
  call step%commit()
  call out%close()
  call MPI_Finalize(error)
end program
