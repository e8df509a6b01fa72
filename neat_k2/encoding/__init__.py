"""K2 genes, the Z-order substrate and variation. Nothing here knows neat-python."""
