"""Plant each cause of a stall, and see whether the verdict names it and its advice helps."""
