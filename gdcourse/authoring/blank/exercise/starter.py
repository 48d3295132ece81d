import numpy as np


def column_means(table):
    """Return the mean of each column."""
    raise NotImplementedError("replace this line with your code")
