"""The Numba twins of the kernels in cpp/, module for file. _core.pyi says what each one does."""

from emofast._kernels.jit.counts import count_terms, sum_signs
from emofast._kernels.jit.decision import label_texts, pool_sentences
from emofast._kernels.jit.evidence import find_evidence
from emofast._kernels.jit.grammar import weigh_words
from emofast._kernels.jit.lanczos import combine, multiply, project
from emofast._kernels.jit.lda import add_topic_counts, infer_mixtures, sum_dirichlet, weigh_terms
from emofast._kernels.jit.log_entropy import sum_entropy, weigh_rows
from emofast._kernels.jit.ngrams import hash_ngrams, number_ngrams
from emofast._kernels.jit.nmf import update_cd, update_mu, update_online
from emofast._kernels.jit.plsa import sum_fit, update_kl
from emofast._kernels.jit.sentences import find_sentences, trim_passages
from emofast._kernels.jit.sparse import count_columns, inspect_rows, scatter_rows
from emofast._kernels.jit.strings import number_strings, pack_strings
from emofast._kernels.jit.table import soften_sums, sum_words
from emofast._kernels.jit.words import find_words, index_words

INSTRUCTION_SET = "jit"

__all__ = [
    "INSTRUCTION_SET",
    "add_topic_counts",
    "combine",
    "count_columns",
    "count_terms",
    "find_evidence",
    "find_sentences",
    "find_words",
    "hash_ngrams",
    "index_words",
    "infer_mixtures",
    "inspect_rows",
    "label_texts",
    "multiply",
    "number_ngrams",
    "number_strings",
    "pack_strings",
    "pool_sentences",
    "project",
    "scatter_rows",
    "soften_sums",
    "sum_dirichlet",
    "sum_entropy",
    "sum_fit",
    "sum_signs",
    "sum_words",
    "trim_passages",
    "update_cd",
    "update_kl",
    "update_mu",
    "update_online",
    "weigh_rows",
    "weigh_terms",
    "weigh_words",
]
