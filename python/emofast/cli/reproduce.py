"""``emofast reproduce``."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.option_groups import WordListFlags
from emofast.cli.result_tables import print_tables
from emofast.cli.terminal import note
from emofast.errors import InputError


def reproduce(
    folder: Annotated[
        Path,
        Argument(
            metavar="DATA_FOLDER", help="Holds SemEval-2007, ISEAR, the tales and word lists."
        ),
    ],
    *,
    markdown: Annotated[
        bool, options.for_output("--markdown", help="Print the tables as Markdown.")
    ] = False,
    as_json: options.Json = False,
    word_lists: WordListFlags,
    random_state: options.RandomState = 0,
    jobs: options.Jobs = None,
) -> None:
    """Rerun the study of Kim, Valitutti and Calvo (2010).

    It prints each figure beside the published one. The corpora are not shipped with emofast: the
    manual's page on the reproduction says where to get them.
    """
    from emofast import evaluation
    from emofast.reports.study_tables import as_markdown, study_tables

    if markdown and as_json:
        raise InputError("--markdown and --json both set the output's format. Give one of them.")
    study = evaluation.reproduce(
        folder, random_state=random_state, n_jobs=jobs, **word_lists.parameters()
    )
    study.notes[:] = map(with_flags, study.notes)
    if as_json:
        print(json.dumps(study.to_dict(), indent=2))
    elif markdown:
        print(*map(as_markdown, study_tables(study)), sep="\n\n")
    else:
        print_tables(study_tables(study))
    for name, path in study.resources.items():
        if path:
            note(f"The recipe's {name.replace('_', ' ')}: {path}")
    note(*study.notes)
