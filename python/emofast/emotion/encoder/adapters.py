"""What the project trained of the encoder: a low-rank change to each of its matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emofast._kernels.arrays import Floats
from emofast.emotion.encoder import base
from emofast.emotion.model_file import ModelPart, StoredHalves, digest

_INPUTS, _OUTPUTS = np.cumsum(list(base.MAPS.values()), axis=0).T


@dataclass(frozen=True, eq=False)
class Adapters(ModelPart):
    """Each of a layer's `base.MAPS` gains ``down @ up``.

    Attributes
    ----------
    downs : ndarray of shape (layers, inputs of all maps, rank)
    ups : ndarray of shape (layers, rank, outputs of all maps)
    """

    downs: StoredHalves
    ups: StoredHalves

    def is_sound(self) -> bool:
        rank = self.downs.shape[-1]
        expected = (base.LAYERS, _INPUTS[-1], rank), (base.LAYERS, rank, _OUTPUTS[-1])
        return bool((self.downs.shape, self.ups.shape) == expected)

    @cached_property
    def checksum(self) -> str:
        return digest({"downs": self.downs.tobytes(), "ups": self.ups.tobytes()})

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
