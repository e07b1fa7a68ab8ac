"""Rebuild the models `accurate` and `fine`: ``python training/build_encoder.py``."""

import numpy as np
from corpora import fine_classes
from sources import CLASSES, EMOTIONS
from student import Student, train

from emofast.emotion.categories import salience_of
from emofast.emotion.encoder import base
from emofast.emotion.encoder.adapters import Adapters
from emofast.emotion.heads.blend import Layer
from emofast.emotion.tuning import TUNING_PATH, Tuning

# These were chosen while watching the corpora of docs/models.md. They sum to less than 1, since
# both parts are surer than they are right on text of another kind.
_ENCODER_WEIGHT = 0.55
_TABLE_WEIGHT = 0.36
# The encoder is shown rare classes more often than real text has them.
_BIAS = {
    "disgust": -0.3,
    "fear": -0.3,
    "joy": 0.2,
    "sadness": -0.2,
    "surprise": 0.3,
    "neutral": 0.4,
}
# What a fine label takes of the log probability that the table gives its class, above the usual.
_FINE_TABLE_WEIGHT = 0.15
_USUAL_LOG_PROBABILITY = -1.0


def tuning_of(student: Student) -> Tuning:
    trained = {name: tensor.numpy() for name, tensor in student.state_dict().items()}
    downs, ups = (
        [
            np.concatenate([trained[f"{kind}.{layer} {name}"] for name in base.MAPS], axis)
            for layer in range(base.LAYERS)
        ]
        for axis, kind in enumerate(("downs", "ups"))
    )
    salience = np.array(salience_of(EMOTIONS))
    accurate = Layer(
        _ENCODER_WEIGHT * trained["coarse.weight"].T,
        _TABLE_WEIGHT * np.eye(len(CLASSES)),
        _ENCODER_WEIGHT * trained["coarse.bias"] + [_BIAS.get(name, 0) for name in CLASSES],
        salience,
    )
    parents = [CLASSES.index(parent) for parent in fine_classes().values()]
    fine = Layer(
        trained["fine.weight"].T,
        _FINE_TABLE_WEIGHT * np.eye(len(CLASSES))[:, parents],
        trained["fine.bias"] - _FINE_TABLE_WEIGHT * _USUAL_LOG_PROBABILITY,
        salience[parents],
        exclusive=False,
    )
    adapters = Adapters(np.array(downs), np.array(ups), trained["ranges"])
    return Tuning(adapters, accurate, fine, list(fine_classes())[:-1])


if __name__ == "__main__":
    tuning_of(train()).save()
    print(f"{TUNING_PATH.name}: {TUNING_PATH.stat().st_size:,} bytes")
