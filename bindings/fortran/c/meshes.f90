!> What the binding calls of cistern/c/unstructured.h and cistern/c/amr.h.
module cistern_c_meshes
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: on_points = 1, on_cells = 2

  interface
    integer(c_int) function c_mesh_free(handle) bind(C, name="cistern_mesh_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_submesh_free(handle) bind(C, name="cistern_submesh_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_amr_writer_free(handle) bind(C, name="cistern_amr_writer_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_amr_reader_free(handle) bind(C, name="cistern_amr_reader_free")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_meshes(handle, list, count) bind(C, name="cistern_meshes")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_amr_hierarchies(handle, list, count) &
      bind(C, name="cistern_amr_hierarchies")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_amr_share(handle, list, count) bind(C, name="cistern_amr_share")
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: list
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_mesh_create(name, nodes, cells, types, offsets, connectivity, mesh) &
      bind(C, name="cistern_mesh_create")
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: nodes
      integer(c_size_t), value :: cells
      integer(c_int8_t), intent(in) :: types(*)
      integer(c_int64_t), intent(in) :: offsets(*), connectivity(*)
      type(c_ptr), intent(out) :: mesh
    end function

    integer(c_int) function c_write_mesh(step, mesh, type, points, count, axes, options) &
      bind(C, name="cistern_write_mesh")
      import
      type(c_ptr), value :: step, mesh, type, points
      integer(c_size_t), value :: count
      integer(c_int), value :: axes
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_write_moved_mesh(step, mesh, cells_from, type, points, count, axes, &
                                               options) bind(C, name="cistern_write_moved_mesh")
      import
      type(c_ptr), value :: step, mesh, type, points
      integer(c_int64_t), value :: cells_from
      integer(c_size_t), value :: count
      integer(c_int), value :: axes
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_write_mesh_xyz(step, mesh, cells_from, types, coordinates, count, &
                                             axes, options) bind(C, name="cistern_write_mesh_xyz")
      import
      type(c_ptr), value :: step, mesh
      integer(c_int64_t), value :: cells_from
      type(c_ptr), intent(in) :: types(*), coordinates(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: axes
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_put_mesh_field(step, mesh, where, field, type, data, count, &
                                             components, options, keep) &
      bind(C, name="cistern_put_mesh_field")
      import
      type(c_ptr), value :: step, mesh, type, data
      integer(c_int), value :: where, keep
      character(kind=c_char), intent(in) :: field(*), options(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), value :: components
    end function

    integer(c_int) function c_mesh_size(reader, name, nodes, cells, axes) &
      bind(C, name="cistern_mesh_size")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: nodes, cells
      integer(c_int), intent(out) :: axes
    end function

    integer(c_int) function c_read_mesh_share(reader, name, submesh) &
      bind(C, name="cistern_read_mesh_share")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: submesh
    end function

    integer(c_int) function c_read_mesh_cells(reader, name, count, cells, submesh) &
      bind(C, name="cistern_read_mesh_cells")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: cells(*)
      type(c_ptr), intent(out) :: submesh
    end function

    integer(c_int) function c_submesh_nodes(submesh, count, ids, axes, points) &
      bind(C, name="cistern_submesh_nodes")
      import
      type(c_ptr), value :: submesh
      integer(c_size_t), intent(out) :: count
      type(c_ptr), intent(out) :: ids, points
      integer(c_int), intent(out) :: axes
    end function

    integer(c_int) function c_submesh_cells(submesh, count, types, offsets, connectivity, &
                                            local_connectivity) &
      bind(C, name="cistern_submesh_cells")
      import
      type(c_ptr), value :: submesh
      integer(c_size_t), intent(out) :: count
      type(c_ptr), intent(out) :: types, offsets, connectivity, local_connectivity
    end function

    integer(c_int) function c_submesh_rows(submesh, where, components, block) &
      bind(C, name="cistern_submesh_rows")
      import
      type(c_ptr), value :: submesh
      integer(c_int), value :: where
      integer(c_int64_t), value :: components
      type(c_ptr), intent(out) :: block
    end function

    integer(c_int) function c_amr_begin(step, name, axes, origin, spacing, unit, levels, ratios, &
                                        patches, patch_levels, offsets, shapes, amr) &
      bind(C, name="cistern_amr_begin")
      import
      type(c_ptr), value :: step
      character(kind=c_char), intent(in) :: name(*), unit(*)
      integer(c_int), value :: axes, levels
      real(c_double), intent(in) :: origin(*), spacing(*)
      integer(c_int64_t), intent(in) :: ratios(*), offsets(*), shapes(*)
      integer(c_size_t), value :: patches
      integer(c_int), intent(in) :: patch_levels(*)
      type(c_ptr), intent(out) :: amr
    end function

    integer(c_int) function c_amr_put_typed(amr, field, types, data, counts, ghosts, components, &
                                            unit, options, keep) &
      bind(C, name="cistern_amr_put_typed")
      import
      type(c_ptr), value :: amr, ghosts
      character(kind=c_char), intent(in) :: field(*), unit(*), options(*)
      type(c_ptr), intent(in) :: types(*), data(*)
      integer(c_size_t), intent(in) :: counts(*)
      integer(c_int64_t), value :: components
      integer(c_int), value :: keep
    end function

    integer(c_int) function c_amr_open(reader, name, amr) bind(C, name="cistern_amr_open")
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: amr
    end function

    integer(c_int) function c_amr_size(amr, axes, levels, patches, fields) &
      bind(C, name="cistern_amr_size")
      import
      type(c_ptr), value :: amr
      integer(c_int), intent(out) :: axes, levels
      integer(c_size_t), intent(out) :: patches, fields
    end function

    integer(c_int) function c_amr_level(amr, level, origin, spacing, ratio, unit) &
      bind(C, name="cistern_amr_level")
      import
      type(c_ptr), value :: amr
      integer(c_int), value :: level
      real(c_double), intent(out) :: origin(*), spacing(*)
      integer(c_int64_t), intent(out) :: ratio(*)
      type(c_ptr), intent(out) :: unit
    end function

    integer(c_int) function c_amr_patch(amr, patch, level, offset, shape) &
      bind(C, name="cistern_amr_patch")
      import
      type(c_ptr), value :: amr
      integer(c_int64_t), value :: patch
      integer(c_int), intent(out) :: level
      integer(c_int64_t), intent(out) :: offset(*), shape(*)
    end function

    integer(c_int) function c_amr_field(amr, index, name, type, components, unit) &
      bind(C, name="cistern_amr_field")
      import
      type(c_ptr), value :: amr
      integer(c_size_t), value :: index
      type(c_ptr), intent(out) :: name, type, unit
      integer(c_int64_t), intent(out) :: components
    end function

    integer(c_int) function c_amr_meeting_box(amr, level, offset, shape, patches, count) &
      bind(C, name="cistern_amr_meeting_box")
      import
      type(c_ptr), value :: amr
      integer(c_int), value :: level
      integer(c_int64_t), intent(in) :: offset(*), shape(*)
      type(c_ptr), intent(out) :: patches
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_amr_meeting_region(amr, low, high, patches, count) &
      bind(C, name="cistern_amr_meeting_region")
      import
      type(c_ptr), value :: amr
      real(c_double), intent(in) :: low(*), high(*)
      type(c_ptr), intent(out) :: patches
      integer(c_size_t), intent(out) :: count
    end function

    integer(c_int) function c_amr_read(amr, field, patch, type, data, count, ghosts) &
      bind(C, name="cistern_amr_read")
      import
      type(c_ptr), value :: amr, type, data, ghosts
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int64_t), value :: patch
      integer(c_size_t), value :: count
    end function
  end interface

end module
