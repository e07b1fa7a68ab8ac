"""Writing measured tables into the pages of docs/."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def fill(page, **parts):
    """Replace what stands between ``<!-- name -->`` and ``<!-- /name -->``, and print it."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, content in parts.items():
        before, _, after = re.split(f"<!-- /?{name} -->", text)
        text = f"{before}<!-- {name} -->\n{content}\n<!-- /{name} -->{after}"
        print(content, end="\n\n")
    (DOCS / page).write_text(text, encoding="utf-8")
