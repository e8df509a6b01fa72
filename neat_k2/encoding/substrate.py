from neat_k2.encoding.genes import CODE_BITS
from neat_k2.encoding.layout import Shape, Substrate

__all__ = ["CODE_BITS", "Shape", "Substrate"]
