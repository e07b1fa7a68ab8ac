"""The columns of a model's table; see emofast/emotion/table.py."""

NORMS = 3
NORM_WEIGHT, ENGLISH, KNOWN, LENGTH, SCORES = range(NORMS, 8)
