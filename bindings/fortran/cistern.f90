!> Cistern for Fortran 2018. This is the one module that a program uses; the others are its parts.
!>
!> - Axes are in Fortran's order, and offsets and ids count from 1.
!> - An argument that is `type(*)` or `class(*)` and stands for whole numbers takes integers of 4 or
!>   8 bytes. `options` and `errmsg` are texts, also where they are `class(*)`. Names and other
!>   texts may be padded with blanks.
!> - With `stat`, a call that fails returns its error's code, and its text in `errmsg`. Without it,
!>   the call stops the whole job.
!> - Collectors, writers, readers and the like are handles, as MPI's are: a copy refers to the same
!>   thing, and a call such as `close` or `free` releases it, once.
module cistern
  use cistern_amr_reading, only: cistern_amr_field, cistern_amr_reader, cistern_list_hierarchies
  use cistern_amr_writing, only: cistern_amr_writer
  use cistern_arrays, only: cistern_borrowed
  use cistern_blocks, only: cistern_block, cistern_flattened, cistern_indexed, cistern_placed, &
                            cistern_tiled
  use cistern_borrowing, only: cistern_borrow
  use cistern_collecting
  use cistern_dataset_options, only: cistern_options
  use cistern_errors, only: cistern_error_usage, cistern_error_mismatch, cistern_error_not_found, &
                            cistern_error_io, cistern_error_format, cistern_error_missing_filter, &
                            cistern_error_peer, cistern_error_other, cistern_error_unsupported, &
                            cistern_error_out_of_memory, cistern_error_changed, cistern_fail
  use cistern_histories, only: cistern_history
  use cistern_listing, only: cistern_series
  use cistern_mesh_reading, only: cistern_list_meshes, cistern_submesh
  use cistern_mesh_writing
  use cistern_openpmd_meshes, only: cistern_axis, cistern_grid, cistern_quantity, &
                                    cistern_cartesian, cistern_theta_mode, cistern_other_geometry, &
                                    cistern_openpmd_describe, cistern_openpmd_put_mesh, &
                                    cistern_openpmd_put_constant_mesh
  use cistern_openpmd_reading
  use cistern_openpmd_species, only: cistern_species
  use cistern_reading, only: cistern_reader
  use cistern_release, only: cistern_version
  use cistern_restoring, only: cistern_loader
  use cistern_statistics, only: cistern_phase, cistern_stats
  use cistern_text, only: cistern_file
  use cistern_timing, only: cistern_clock
  use cistern_warnings, only: cistern_set_warning_handler
  use cistern_writing, only: cistern_writer
  implicit none
end module
