"""Prints as JSON what this Python's VTK reads in each of the files that are named.

A list of files (`.series`) goes through ParaView, and gives its times with what each shows.
`FILE#1#3` is what rank 1 of 3 reads.
"""

import json
import sys

from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkIOHDF import vtkHDFReader


def arrays_of(data):
    arrays = (data.GetArray(i) for i in range(data.GetNumberOfArrays()))
    return {array.GetName(): [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]
            for array in arrays}


def cell_of(data, index):
    ids = vtkIdList()
    data.GetCellPoints(index, ids)
    return [data.GetCellType(index), [ids.GetId(i) for i in range(ids.GetNumberOfIds())]]


def describe(data):
    if data is None:  # Another rank has this partition.
        return None
    if data.IsA("vtkPartitionedDataSet"):
        return [describe(data.GetPartition(i)) for i in range(data.GetNumberOfPartitions())]
    if data.IsA("vtkOverlappingAMR"):
        count = getattr(data, "GetNumberOfBlocks", None)
        count = count if hasattr(data, "GetDataSetAsCartesianGrid") else data.GetNumberOfDataSets
        patch = getattr(data, "GetDataSetAsCartesianGrid", None) or data.GetDataSet
        return [[describe(patch(level, i)) for i in range(count(level))]
                for level in range(data.GetNumberOfLevels())]
    cells = data.GetNumberOfCells() if data.IsA("vtkUnstructuredGrid") else 0
    return {"points": [data.GetPoint(i) for i in range(data.GetNumberOfPoints())],
            "cells": [cell_of(data, i) for i in range(cells)],
            "point_data": arrays_of(data.GetPointData()),
            "cell_data": arrays_of(data.GetCellData())}


def read_file(path):
    path, *piece = path.split("#")
    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.UpdatePiece(*map(int, piece or (0, 1)), 0)
    return describe(reader.GetOutputDataObject(0))


def read_series(path):
    from paraview import simple
    if path.endswith(".hdf.series"):
        reader = simple.OpenDataFile(path)
    else:
        reader = simple.VTKHDFReader(FileName=[path])
    steps = []
    for time in reader.TimestepValues:
        reader.UpdatePipeline(time)
        steps.append([time, describe(reader.GetClientSideObject().GetOutputDataObject(0))])
    return steps


print(json.dumps([(read_series if path.endswith(".series") else read_file)(path)
                  for path in sys.argv[1:]]))
