"""How well models, or any tool's predictions, match gold labels."""

from emofast.evaluation.comparison import Comparison, compare
from emofast.evaluation.diagnosis import (
    confident_mistakes,
    frequent_words,
    text_points,
    threshold_curve,
)
from emofast.evaluation.measures import evaluate, paired_test
from emofast.evaluation.results import Evaluation, PairedTest
from emofast.evaluation.study import Study, reproduce

__all__ = [
    "Comparison",
    "Evaluation",
    "PairedTest",
    "Study",
    "compare",
    "confident_mistakes",
    "evaluate",
    "frequent_words",
    "paired_test",
    "reproduce",
    "text_points",
    "threshold_curve",
]
