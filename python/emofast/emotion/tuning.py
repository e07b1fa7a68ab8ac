"""The file of what the project trained on the encoder, and the two models that it makes."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from emofast.emotion.encoder.adapters import Adapters
from emofast.emotion.heads.blend import Layer
from emofast.emotion.model_file import Contents, ModelPart, read_file, write_file

TUNING_PATH = Path(__file__).with_name("tuning.emofast")


@dataclass(frozen=True, eq=False)
class Tuning(ModelPart):
    """The adapters, and a layer for each of the models `accurate` and `fine`."""

    adapters: Adapters
    accurate: Layer
    fine: Layer
    fine_categories: list[str]

    def is_sound(self) -> bool:
        return len(self.fine_categories) + 1 == len(self.fine.bias)

    def save(self, path: Path = TUNING_PATH) -> None:
        members: dict[str, bytes] = {}
        header = {"kind": "tuning", "head": self.describe("head", members)}
        write_file(Contents(header, members), path)


@cache
def shipped_tuning() -> Tuning:
    (header, members), _ = read_file(TUNING_PATH)
    return Tuning.restore(header["head"], "head", members)
