"""Labelled texts, as the encoder and the word table describe them together."""

from dataclasses import replace
from typing import Any, cast

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.heads.blend import Blend
from emofast.emotion.heads.contextual import Contextual, read_in_context
from emofast.emotion.learning.task import Task
from emofast.emotion.model import resolve_model
from emofast.emotion.reading.reader import Reading

_VECTOR_SIZE = 1.0  # beside the words' features; a larger one costs most on topics


class ContextualTask(Task):
    """The encoder's vector follows the words' vectors."""

    @property
    def _blend(self) -> Blend:
        return replace(cast(Blend, resolve_model("accurate").head), table=self.table)

    def _in_context(self, reading: Reading, pooled: Floats) -> tuple[Array, list[Array]]:
        emotions, vectors = read_in_context(self._blend, reading, pooled)
        return emotions.T, [_VECTOR_SIZE * vectors.T]

    def _head(self, fields: dict[str, Any], on_more: Array) -> Contextual:
        adapters, layer = self._blend.adapters, self._blend.layer
        return Contextual(
            **fields, adapters=adapters, layer=layer, from_encoder=_VECTOR_SIZE * on_more
        )
