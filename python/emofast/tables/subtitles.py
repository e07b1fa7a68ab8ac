"""Reading SubRip and WebVTT subtitles."""

import html
import re
from collections.abc import Iterator

import pyarrow as pa

from emofast.tables.buffers import text_table
from emofast.tables.chunks import Chunk
from emofast.tables.decoding import whole_text
from emofast.tables.lines import unix_lines
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import Source

# WebVTT's notes and styles, and the name above a cue's times, which pysubs2 takes for text.
_NO_CUE = re.compile(r"(?m)(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?!.*-->).+\n(?=.*-->))")
_CUE_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")


def read_subtitles(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """The columns ``begins`` and ``ends``, in seconds, and ``text``, with a row for each cue."""
    import pysubs2

    text = unix_lines(bytes(whole_text(source, context))).decode()
    # pysubs2 takes a number at the end of a cue for that of the next, so each needs one.
    if source.format == "vtt":
        text = re.sub(r"(?m)^(?=.*-->)", "\n0\n", _NO_CUE.sub("", text))
    cues = pysubs2.SSAFile.from_string(f"{text}\n\n0\n", source.format, keep_html_tags=True)
    if len(cues) != len(re.findall(r"\d\s*-->", text)) or (not cues and source.format == "srt"):
        raise ValueError("a cue has no times")
    spoken = (html.unescape(_CUE_MARKUP.sub("", cue.text)).replace(r"\N", " ") for cue in cues)
    rows = [(f"{cue.start}e-3", f"{cue.end}e-3", " ".join(next(spoken).split())) for cue in cues]
    schema = pa.schema({"begins": pa.float64(), "ends": pa.float64(), "text": pa.string()})
    yield Chunk(text_table(schema.names, rows).cast(schema), 1.0)
