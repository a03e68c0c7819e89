"""Grades a folder of learners' notebooks, for `ascendlab grade`."""
