"""Prints as JSON what this Python's VTK shows of each `.xmf` or `.series` file that is named.

For each step, that is its time and a list of its pieces. A piece maps each array's name to a row
for each of its points or cells: the three coordinates of that, and then the values there.
"""

import json
import sys
from pathlib import Path

from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline


def centre(data, cell):
    ids = vtkIdList()
    data.GetCellPoints(cell, ids)
    corners = [data.GetPoint(ids.GetId(i)) for i in range(ids.GetNumberOfIds())]
    return [sum(column) / len(corners) for column in zip(*corners)]


def pieces(data):
    if data.IsA("vtkCompositeDataSet"):
        found, walk = [], data.NewIterator()
        while not walk.IsDoneWithTraversal():
            found += pieces(walk.GetCurrentDataObject())
            walk.GoToNextItem()
        return found
    piece = {}
    for arrays, place in ((data.GetPointData(), data.GetPoint),
                          (data.GetCellData(), lambda cell: centre(data, cell))):
        for array in map(arrays.GetArray, range(arrays.GetNumberOfArrays())):
            piece[array.GetName()] = [[*place(i), *array.GetTuple(i)]
                                      for i in range(array.GetNumberOfTuples())]
    return [piece]


def read_xdmf(path):
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
    reader = vtkXdmfReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or [0]:
        reader.UpdateTimeStep(time)
        yield time, pieces(reader.GetOutputDataObject(0))


def read_series(path):
    from vtkmodules.vtkIOHDF import vtkHDFReader
    for file in json.loads(Path(path).read_text())["files"]:
        reader = vtkHDFReader()
        reader.SetFileName(str(Path(path).with_name(file["name"])))
        reader.Update()
        yield file["time"], pieces(reader.GetOutputDataObject(0))


print(json.dumps([list((read_xdmf if path.endswith(".xmf") else read_series)(path))
                  for path in sys.argv[1:]]))
