"""The page that both ``emofast report`` and ``emofast score --report`` write."""

from collections.abc import Sequence
from pathlib import Path

from emofast.cli.messages import with_flags
from emofast.emotion.scoring import Scorer
from emofast.findings.story import Story
from emofast.tables.sources import Source

_NAMED_FILES = 2  # More would not fit the page's title.
_CHECKSUM_CHARACTERS = 12  # enough to tell models apart


def write_page(
    story: Story,
    path: Path,
    sources: Sequence[Source],
    model: str,
    scorer: Scorer,
    *,
    quotes: bool,
    notes: Sequence[str],
) -> None:
    """Write the page. It names the files without their folders, since it gets passed around."""
    from emofast.reports.score_page import write_scores_report

    files = {each.name: each for each in sources}.values()  # A cluster cuts one into several.
    names = ["standard input" if each.is_pipe else each.path.name for each in files]
    if len(names) > _NAMED_FILES:
        names = [names[0], f"{len(names) - 1:,} more files"]
    write_scores_report(
        story,
        path,
        source=" and ".join(names),
        model=model,
        scorer=scorer,
        quotes=quotes,
        notes=list(map(with_flags, notes)),
    )


def name_model(given: object, scorer: Scorer) -> str:
    """What the page calls a model."""
    name = Path(str(given)).name if given else "built-in"
    return f"{name} ({scorer.model.checksum[:_CHECKSUM_CHARACTERS]})"
