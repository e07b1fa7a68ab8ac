"""What the project trained of the encoder: a low-rank change to each of its matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emofast._kernels.arrays import Floats
from emofast.emotion.encoder import base
from emofast.emotion.model_file import ModelPart, StoredFloats, StoredHalves, digest

_INPUTS, _OUTPUTS = np.cumsum(list(base.MAPS.values()), axis=0).T


@dataclass(frozen=True, eq=False)
class Adapters(ModelPart):
    """Each of a layer's `base.MAPS` gains ``down @ up``.

    Attributes
    ----------
    downs : ndarray of shape (layers, inputs of all maps, rank)
    ups : ndarray of shape (layers, rank, outputs of all maps)
    ranges : ndarray of shape (layers, maps, 2)
        The least and the greatest input that each map was seen to get. They set the scale on which
        its inputs are rounded to 8 bits.
    """

    downs: StoredHalves
    ups: StoredHalves
    ranges: StoredFloats

    def is_sound(self) -> bool:
        rank = self.downs.shape[-1]
        expected = (base.LAYERS, _INPUTS[-1], rank), (base.LAYERS, rank, _OUTPUTS[-1])
        return bool(
            (self.downs.shape, self.ups.shape) == expected
            and self.ranges.shape == (base.LAYERS, len(base.MAPS), 2)
            and self.ranges[..., 0].max() <= 0 < self.ranges[..., 1].min()
        )

    @cached_property
    def checksum(self) -> str:
        members: dict[str, bytes] = {}
        self.describe("", members)
        return digest(members)

    def merged(self) -> dict[str, Floats]:
        """As `base.read_weights`, with the adapters added."""
        weights = base.read_weights()
        # In float64, so that the order in which a machine adds rounds no weight another way.
        downs = np.split(self.downs.astype(np.float64), _INPUTS[:-1], axis=1)
        ups = np.split(self.ups.astype(np.float64), _OUTPUTS[:-1], axis=2)
        for name, down, up in zip(base.MAPS, downs, ups, strict=True):
            for layer in range(base.LAYERS):
                key = f"{layer}.{name}.weight"
                weights[key] = (weights[key] + down[layer] @ up[layer]).astype(np.float32)
        return weights
