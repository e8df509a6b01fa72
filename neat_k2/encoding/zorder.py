from neat_k2.encoding.genes import CODE_BITS
from neat_k2.encoding.layout.zorder import axis_bits, centres, encode, interleave

__all__ = ["CODE_BITS", "axis_bits", "centres", "encode", "interleave"]
