"""One spelling for a label, however it was typed."""

import re
import unicodedata

# What people type for a missing value. "None" is not among them: it is a label in many schemes.
GAPS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—", ".")


def tidy(label: object) -> str:
    """A label without its case, spacing and full stop. 03, +3 and 3.0 are 3, and a gap is empty."""
    text = unicodedata.normalize("NFKC", "" if label is None else str(label))
    text = " ".join(re.sub("[\u200b\ufeff]", "", text).lower().split())
    if re.fullmatch(r"[+−-]?[0-9]{1,9}(\.[0-9]{1,6})?", text):
        return f"{float(text.replace('−', '-')):z.15g}"
    text = re.sub(r"(?<=[^\W\d_])\.$", "", text)
    return "" if text in GAPS else text
