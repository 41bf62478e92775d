/// \file
/// Names of the groups and attributes in a file.
#pragma once

#define DSP_DIM_MAX 3

#define SDC_GROUP_HEADER "/header"
#define SDC_GROUP_DATA "/data"
#define SDC_GROUP_CUSTOM "/"

#define SDC_ATTR_MAX_ID "max_id"
#define SDC_ATTR_MPI_POSITION "mpi_position"
#define SDC_ATTR_MPI_SIZE "mpi_size"
#define SDC_ATTR_COMPRESSION "compression"
#define SDC_ATTR_VERSION "splashVersion"
#define SDC_ATTR_FORMAT "splashFormat"

#define DOMCOL_ATTR_CLASS "_class"
#define DOMCOL_ATTR_SIZE "_size"
#define DOMCOL_ATTR_OFFSET "_start"
#define DOMCOL_ATTR_GLOBAL_SIZE "_global_size"
#define DOMCOL_ATTR_GLOBAL_OFFSET "_global_start"

// No file holds these.
#define SDC_GROUP_ITERATION "iteration"
#define SDC_ATTR_DIM_LOCAL "dim_local"
#define SDC_ATTR_DIM_GLOBAL "dim_global"
#define SDC_ATTR_GRID_SIZE "grid_size"
#define SDC_ATTR_SIZE "client_size"
#define DOMCOL_ATTR_ELEMENTS "_elements"
