"""The descriptions of the parameters and attributes that the text estimators share."""

import inspect
import re
from typing import TypeVar

Class = TypeVar("Class", bound=type)

_SHARED = {
    "analysis": r"""
        input : {"content", "file", "filename"}, default="content"
            What each document is: a string or bytes, an object with a ``read`` method, or a path.
        encoding : str, default="utf-8"
            How bytes and files are decoded.
        decode_error : {"strict", "ignore", "replace"}, default="strict"
            Whether bytes that are not in that encoding raise an error, vanish or become U+FFFD.
        strip_accents : {"ascii", "unicode"} or callable, default=None
            Both names split letters from their accents (NFKD). "unicode" then drops the accents,
            and "ascii" all that is not ASCII. A function of a string runs in Python.
        lowercase : bool, default=True
            Whether documents are put in lower case, before accents are stripped.
        preprocessor : callable, default=None
            A function from string to string that takes the place of `lowercase` and
            `strip_accents`. It runs in Python, and the later steps on the kernels.
        tokenizer : callable, default=None
            A function from a string to its words, in place of `token_pattern`. With one, the whole
            call runs in scikit-learn.
        stop_words : "english" or list of str, default=None
            Words to leave out before n-grams are formed. "english" is scikit-learn's list. Only
            the "word" analyser uses them.
        token_pattern : str, optional
            The regular expression whose matches are the words; if it has a group, that is the
            word. The default, ``r"(?u)\b\w\w+\b"``, takes two or more letters, digits or
            underscores. Classes of characters with a length, such as ``\b[a-z]{3,}\b``, are
            quickest. A pattern with ``^``, ``$`` or a backreference runs in scikit-learn.
        ngram_range : tuple of (int, int), default=(1, 1)
            The fewest and the most words, or characters, in a term. (1, 2) gives words and pairs.
        analyzer : {"word", "char", "char_wb"} or callable, default="word"
            What terms are made of: words, characters, or the characters of one word with a space
            on either side. A function from a document to its terms replaces every step after
            decoding, and runs in scikit-learn.
    """,
    "vocabulary": """
        max_df : float or int, default=1.0
            Terms that are in more documents than this are dropped. A float is a share of the
            documents, and an int a number of them.
        min_df : float or int, default=1
            Terms that are in fewer documents than this are dropped; a share or a number likewise.
        max_features : int, default=None
            Of the remaining terms, keep only this many of the most frequent.
        vocabulary : iterable of str, or mapping from str to int, default=None
            The terms to count, in the order of their columns or with each one's column. None is
            then learnt, and `max_df`, `min_df` and `max_features` have no effect.
        binary : bool, default=False
            Whether a term counts once in a document, however often it occurs there.
    """,
    "norm": """
        norm : {"l2", "l1", None}, default="l2"
            The norm that each row is scaled to 1 in. With "l2", the product of two rows is their
            cosine.
    """,
    "tfidf": """
        use_idf : bool, default=True
            Whether counts are multiplied by ``1 + ln(N / df)``, for a term that is in df of N
            documents.
        smooth_idf : bool, default=True
            Whether N and df are each raised by 1, which keeps an unseen term's weight finite.
        sublinear_tf : bool, default=False
            Whether a count tf becomes ``1 + ln(tf)``.
    """,
    "learnt_vocabulary": """
        vocabulary_ : dict from str to int
            Each term's column. Learnt terms are in sorted order.
        fixed_vocabulary_ : bool
            Whether `vocabulary` was given.
    """,
    "learnt_idf": """
        idf_ : ndarray of shape (n_features,)
            Each term's weight. It is there only with `use_idf`.
    """,
    "input_features": """
        n_features_in_ : int
            The number of terms that `fit` saw.
        feature_names_in_ : ndarray of shape (n_terms,)
            Their names, if `fit` was given a data frame whose columns are named by strings.
    """,
}


def describing_parameters(cls: Class) -> Class:
    """Replace each line such as ``{norm}`` in the class's docstring with that description."""
    if cls.__doc__:  # `python -OO` removes it
        template = inspect.cleandoc(cls.__doc__)
        cls.__doc__ = re.sub(
            r"(?m)^\{(\w+)\}$", lambda name: inspect.cleandoc(_SHARED[name[1]]).rstrip(), template
        )
    return cls
