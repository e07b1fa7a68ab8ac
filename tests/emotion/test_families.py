"""Rates over families of paraphrases, which are model-labelled.

Rules may be written from development.txt. Nobody who works on the model should read held_out.txt.
"""

from collections import defaultdict

import pytest
from family_rates import read_families, share_right

LEAST_RATE = 0.85
LEAST_FOR_THE_TABLE = defaultdict(lambda: LEAST_RATE, {("held_out", "far_denial"): 0.65})

pytestmark = pytest.mark.parametrize("family", read_families("development"))


@pytest.mark.parametrize("name", ["development", "held_out"])
def test_the_table_gets_most_of_a_family_right(name, family):
    assert share_right(read_families(name)[family], "fast") >= LEAST_FOR_THE_TABLE[name, family]


def test_the_encoder_gets_most_of_a_family_right(accurate, family):
    assert share_right(read_families("held_out")[family], accurate) >= LEAST_RATE
