"""NMF, PLSA and truncated SVD: solver loops in Python over passes in the kernels."""
