import pytest

from emofast.evaluation import reproduce
from emofast.evaluation.study import PUBLISHED, PUBLISHED_COUNTS

# From plain NumPy and scikit-learn versions of the recipe: SemEval, ISEAR and the tales.
RECIPE = {
    "CLSA": (0.328, 0.327, 0.599),
    "CNMF": (0.331, 0.321, 0.599),
    "DIM": (0.346, 0.168, 0.255),
}


@pytest.fixture(scope="module")
def study(data):
    return reproduce(data)


def test_the_corpora_and_the_baseline_are_the_papers(study):
    assert list(study.corpora) == list(PUBLISHED)
    for name, rerun in study.corpora.items():
        assert list(rerun.counts.values()) == PUBLISHED_COUNTS[name]
        ours = list(vars(rerun.recipe["MCB"].macro).values())
        assert ours == pytest.approx(PUBLISHED[name]["MCB"][:3], abs=5e-4)


@pytest.mark.parametrize("method", RECIPE)
def test_the_recipe_matches_a_plain_implementation(study, method):
    ours = [rerun.recipe[method].macro.f1 for rerun in study.corpora.values()]
    assert ours == pytest.approx(RECIPE[method], abs=0.02)


def test_the_defaults_beat_the_recipe(study):
    for rerun in study.corpora.values():
        for method, result in rerun.defaults.items():
            assert result.macro.f1 > rerun.recipe[method].macro.f1
