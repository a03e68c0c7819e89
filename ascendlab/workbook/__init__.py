"""The lessons' data, and the folders in which lessons and learners keep files."""

from ascendlab.workbook.places import data, scratch
from ascendlab.workbook.projects import copy, folder, links

__all__ = ["copy", "data", "folder", "links", "scratch"]
