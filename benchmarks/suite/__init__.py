"""Tasks as users pose them, with luck, raw inputs and small populations, and who competes."""
