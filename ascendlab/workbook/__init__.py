"""The lessons' data, and the folders in which lessons and learners keep files."""

from ascendlab.workbook.places import data
from ascendlab.workbook.projects import copy, folder, links, scratch

__all__ = ["copy", "data", "folder", "links", "scratch"]
