from emofast._kernels.arrays import (
    AlphabetArrays,
    Array,
    Bytes,
    Csr,
    Dictionary,
    Floats,
    Ids,
    Machine,
    Ngrams,
    Offsets,
    Phrases,
)

INSTRUCTION_SET: str

class Team:
    """Threads that wait for work in C++; see cpp/team.hpp. It has no twin.

    Each kernel on floats may also be called as ``kernel(team, argument_tuples, shared_bytes)``.
    """

    def __init__(self, size: int) -> None: ...
    def recruit(self) -> list[int]:
        """The seats for which a thread must call `help`."""

    def help(self, seat: int) -> None:
        """Take part in the calls that are given this team, until there are none for a while."""

def pack_strings(
    strings: list[object], begin: int, folds: Bytes, offsets: Offsets, text: Bytes
) -> int:
    """Encode strings[begin:] from offsets[0] on, through `folds` unless that is empty; count them.

    Stop at a non-string, at a string with a character that `folds` lacks, or when full.
    """

def number_strings(offsets: Offsets, text: Bytes, numbers: dict[str, int]) -> None:
    """Add new, distinct strings to a dict, each with the number of those before it."""

def index_words(dictionary: Dictionary) -> None:
    """Fill the dictionary's empty slots from its words."""

def find_words(
    offsets: Offsets,
    text: Bytes,
    alphabet: AlphabetArrays,
    dictionary: Dictionary,
    grow: bool,
    cursor: Offsets,
    ids: Ids,
    ends: Offsets,
    spans: Offsets,
) -> int:
    """Write each word's id, where each text's ids end and, unless `spans` is empty, their bytes.

    Returns -1 when done, -2 when the dictionary must grow, or a code point to describe.
    """

def number_ngrams(ngrams: Ngrams, dictionary: Dictionary, ids: Ids, begin: int) -> int:
    """Write each n-gram's id from text `begin` on, adding new ones to the dictionary.

    Returns the number of texts, or the text to start from when the dictionary has grown.
    """

def hash_ngrams(ngrams: Ngrams, n_columns: int, alternate: bool, keys: Ids) -> None:
    """key = 2 (abs(h) mod n_columns) + (alternate and h < 0), for each n-gram's MurmurHash3 h."""

def count_terms(
    ids: Ids, ends: Offsets, term_of: Ids, n_terms: int, row_ends: Offsets, terms: Ids, counts: Ids
) -> int:
    """Write each text's sorted terms and their counts, without term -1; return how many."""

def sum_signs(
    keys: Ids, ends: Offsets, n_columns: int, row_ends: Offsets, columns: Ids, sums: Ids
) -> int:
    """Write each text's sorted columns and their sums, without key -1; return how many.

    A key adds 1 to column key // 2 if it is even, and -1 if it is odd. A sum of 0 is kept.
    """

def find_sentences(
    offsets: Offsets,
    text: Bytes,
    dictionary: Dictionary,
    paragraphs: bool,
    edges: Offsets,
    ends: Offsets,
) -> int:
    """Write the byte at which each sentence starts, and where each text's end; return how many."""

def trim_passages(
    edges: Offsets, text: Bytes, ends: Offsets, offsets: Offsets, trimmed: Bytes, places: Offsets
) -> None:
    """Copy each passage without its outer white space. Write its start and end, in characters."""

def weigh_words(
    ids: Ids,
    ends: Offsets,
    phrases: Phrases,
    roles: Bytes,
    machine: Machine,
    weights: Floats,
    turns: Floats,
) -> None:
    """Replace words by their longest phrase, and weigh each; a denied one's weight is negative.

    A sentence that opens with a damping turn gets its fourth power in `turns`; any other, 1.
    """

def sum_words(
    ids: Ids,
    weights: Floats,
    ends: Offsets,
    table: Floats,
    base_length: float,
    peak_weights: Floats,
    sums: Floats,
) -> None:
    """Combine each sentence's weighted rows of the table, the denied ones from its second half."""

def soften_sums(sums: Floats, n_classes: int, lead: float, caution: float) -> None:
    """Replace each row's scores by probabilities, with lead / length^2 added to neutral's."""

def pool_sentences(
    rows: Floats,
    probabilities: Floats,
    turns: Floats,
    ends: Offsets,
    salience: Floats,
    least_weight: float,
    pooled: Floats,
    shares: Floats,
) -> None:
    """Write each text's weighted mean of its rows, and each sentence's relative weight."""

def label_texts(
    rows: Floats,
    column_of: Ids,
    additive: bool,
    neutral: bool,
    threshold: float,
    columns: Floats,
    matched: Ids,
    labels: Ids,
) -> None:
    """Write the merged scores, the three norms (0 for none) and the label (-1 for none).

    The best emotion needs the score `threshold`, and with `neutral` that of neutral too.
    """

def find_evidence(
    ids: Ids,
    weights: Floats,
    ends: Offsets,
    table: Floats,
    column_of: Ids,
    labels: Ids,
    most: int,
    least_share: float,
    row_ends: Ids,
    places: Offsets,
    leads: Floats,
) -> int:
    """Write the first and last word of the entries that most raise each label; return how many."""

def inspect_rows(indptr: Offsets, indices: Ids, n_columns: int, begin: int, end: int) -> int:
    """Return 2 if an index is out of range, else 1 if a row repeats one, else 0."""

def count_columns(indices: Ids, counts: Offsets) -> None:
    """Add each column's number of entries to `counts`."""

def scatter_rows(x: Csr, cursors: Offsets, indices: Ids, data: Array, begin: int, end: int) -> None:
    """Append each entry to its column in the transpose."""

def sum_entropy(x: Csr, sums: Array, begin: int, end: int) -> None:
    """Add tf and tf ln tf to each term's pair of sums."""

def weigh_rows(
    x: Csr, local: int, global_weights: Array, norm: int, out: Array, begin: int, end: int
) -> None:
    """out = local(x) * global_weights, over each row's 1- or 2-norm unless `norm` is 0.

    Empty `global_weights` stand for ones.
    """

def update_mu(
    x: Csr, own: Array, other: Array, gram: Array, l1: float, own_gram: Array, begin: int, end: int
) -> None:
    """own *= (x other) / (own gram + l1); add the upper triangle of own' own to `own_gram`."""

def update_cd(
    x: Csr,
    own: Array,
    other: Array,
    gram: Array,
    l1: float,
    order: Ids,
    sweeps: int,
    own_gram: Array,
    begin: int,
    end: int,
) -> float:
    """As update_mu, by coordinate descent. Returns the 1-norm of the projected gradients."""

def update_online(
    x: Csr,
    own: Array,
    other: Array,
    weighted: bool,
    gram: Array,
    shifts: Array,
    least_value: float,
    memory: float,
    history: Array,
    own_gram: Array,
    sums: Array,
    begin: int,
    end: int,
) -> None:
    """own = (own * gains) / (own gram + shifts), where `weighted` gains include the factor own.

    The gains are x other, or `other` itself if x has no rows.
    Unless `history` is empty, each side of the fraction first gains `memory` times its last value.
    Add to `sums` those of own * gains, of the squared changes and of the new squares.
    """

def update_kl(
    x: Csr,
    own: Array,
    other: Array,
    scale: Array,
    divisor: Array,
    l2: float,
    least_dot: float,
    least_value: float,
    out: Array,
    totals: Array,
    begin: int,
    end: int,
) -> None:
    """out = w * ((x / (w other')) other) / (divisor + l2 w), for w = own * scale; sum it."""

def sum_fit(
    x: Csr, own: Array, other: Array, logarithm: bool, least_dot: float, begin: int, end: int
) -> float:
    """The sum over stored entries of x * (own other'), or of x * ln(own other')."""

def weigh_terms(
    topics: Array, scale: float, offset: float, totals: Array, terms: Ids, out: Array
) -> None:
    """out = exp(psi(topics * scale + offset) - psi(totals)), in the rows that `terms` lists."""

def infer_mixtures(
    x: Csr,
    term_weights: Array,
    prior: float,
    max_iter: int,
    tolerance: float,
    mixtures: Array,
    mixture_weights: Array,
    ratios: Array,
    begin: int,
    end: int,
) -> None:
    """LDA's E-step: iterate each row of `mixtures` until its mean change is below `tolerance`.

    Unless they are empty, write its weights, and x / (mixture_weights term_weights') to `ratios`.
    """

def add_topic_counts(
    ratios: Csr,
    mixture_weights: Array,
    term_weights: Array,
    step: float,
    topics: Array,
    totals: Array,
    begin: int,
    end: int,
) -> None:
    """topics += step * term_weights * (ratios' mixture_weights), in the rows of a range of terms.

    Add the column sums of that gain to `totals`.
    """

def sum_dirichlet(parameters: Array, prior: float) -> float:
    """The sum of (prior - x) psi(x) + ln Gamma(x) over the parameters."""

def multiply(x: Csr, dense: Array, out: Array, begin: int, end: int) -> None:
    """out = x dense"""

def project(basis: Array, block: Array, out: Array, begin: int, end: int) -> None:
    """out += basis' block, where `basis` is a stack of blocks."""

def combine(basis: Array, weights: Array, add: bool, out: Array, begin: int, end: int) -> None:
    """out = basis weights, or += with `add`."""
