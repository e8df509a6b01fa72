from neat_k2.encoding.layout import check_transfer

__all__ = ["check_transfer"]
