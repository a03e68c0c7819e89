import numpy as np


def merge(outs, largest, totals):
    return outs[0]
