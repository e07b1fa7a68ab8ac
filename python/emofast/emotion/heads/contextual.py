"""The head that is learnt from labels on the encoder, beside the word table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.encoder.adapters import Adapters
from emofast.emotion.encoder.base import WIDTH
from emofast.emotion.heads.blend import Blend, Layer
from emofast.emotion.heads.learnt import Learnt, unit
from emofast.emotion.heads.rows import Verdicts, class_scores, ordered_product
from emofast.emotion.model_file import StoredFloats
from emofast.emotion.reading.reader import Reading
from emofast.text.strings import Packed


def read_in_context(blend: Blend, reading: Reading, pooled: Floats) -> tuple[Array, Array]:
    """For each row of `pooled`, a column of the built-in emotions and one of its unit vector.

    The emotions come from the text's mean vector, so one pass of the encoder gives both.
    """
    vectors = np.zeros((len(pooled), WIDTH), np.float32)
    vectors[: len(reading.sentences.ends)] = blend.vectors(reading)
    from_encoder = ordered_product(vectors, blend.layer.from_encoder)
    emotions = blend.layer.blend(from_encoder, class_scores(pooled, blend.n_classes))
    return emotions.T, unit(vectors).T


@dataclass(frozen=True, eq=False)
class Contextual(Learnt):
    """Takes a text's feelings from the accurate model, and adds a linear map of its vector."""

    adapters: Adapters
    layer: Layer
    from_encoder: StoredFloats

    is_threaded = True

    @cached_property
    def _blend(self) -> Blend:
        return Blend(self.base, self.adapters, self.layer)

    def is_sound(self) -> bool:
        return (
            super().is_sound()
            and self._blend.is_sound()
            and self._blend.n_classes == self.base.n_classes
            and self.from_encoder.shape == (WIDTH, len(self.bias))
        )

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        return self._blend.read(texts)

    def _from_base(self, reading: Reading, pooled: Floats) -> Array:
        emotions, vectors = read_in_context(self._blend, reading, pooled)
        from_vectors = ordered_product(self.from_encoder.T, vectors)
        return np.asarray(self._mixed(emotions, pooled) + from_vectors)

    @cached_property
    def _explainer(self) -> Blend:
        """A blend whose logits are about this head's, for its way of giving evidence."""
        k, layer = self.n_classes, self.layer
        typical_length = np.linalg.norm(self._blend.encoder.vectors(["something happened"]))
        emotions = layer.from_encoder - layer.from_encoder.mean(axis=1, keepdims=True)
        on_vector = self.from_encoder / typical_length + emotions @ self.mixing[: len(layer.bias)]
        plain, denied, on_vector = (
            np.pad(part, [(0, 0), (0, k - len(self.bias))])
            for part in (self.effects(slice(None)), self.effects(slice(None), True), on_vector)
        )
        table = replace(
            self.base,
            scores=plain,
            denied_scores=denied,
            denial=np.zeros((1 + k, k)),
            salience=np.zeros(k),
        )
        return Blend(table, self.adapters, Layer(on_vector, np.eye(k), *np.zeros((2, k))))

    def _evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        return self._explainer.evidence(reading, verdicts)
