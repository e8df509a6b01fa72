"""The codes of the functions that a program's operations apply."""

from enum import IntEnum


class Function(IntEnum):
    """neat-python's activations, and from PRODUCT on its aggregations. A plain sum is IDENTITY."""

    IDENTITY = 0
    SIGMOID = 1
    TANH = 2
    SIN = 3
    GAUSS = 4
    RELU = 5
    ELU = 6
    LELU = 7
    SELU = 8
    SOFTPLUS = 9
    CLAMPED = 10
    INV = 11
    LOG = 12
    EXP = 13
    ABS = 14
    HAT = 15
    SQUARE = 16
    CUBE = 17
    PRODUCT = 18
    MAX = 19
    MIN = 20
    MAXABS = 21
    MEDIAN = 22
    MEAN = 23


CODES = {function.name.lower(): function.value for function in Function}
IDENTITY, PRODUCT = CODES["identity"], CODES["product"]
ACTIVATIONS, AGGREGATIONS = tuple(CODES)[:PRODUCT], tuple(CODES)[PRODUCT:]
