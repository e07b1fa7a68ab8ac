"""Run scikit-learn's own text and decomposition classes on emofast's kernels.

The logger ``emofast.accel`` says, at level INFO, which calls were accelerated, and why not.

Examples
--------
>>> import emofast
>>> from sklearn.decomposition import NMF
>>> with emofast.accel.patched():
...     NMF.fit_transform is emofast.NMF.fit_transform
True
"""

from emofast.accel.patching import is_patched, patch, patched, unpatch

__all__ = ["is_patched", "patch", "patched", "unpatch"]
