"""The rows that lead docs/performance.md: each task in a user's words, its test and its peer."""

_ROWS = [
    ("Score 43,410 comments", "test_scoring.py::test_list", "VADER"),
    ("Score 250,000 paragraphs", "test_scoring.py::test_arrow_array[short]", "VADER"),
    (
        "Score 3,000 comments with `accurate`",
        "test_encoder.py::test_comments[accurate]",
        "MiniLM-L6, int8",
    ),
    (
        "`emofast score`, 3 million CSV rows",
        "test_files.py::test_file_to_file[csv]",
        "a polars script around score_frame",
    ),
    (
        "Learn 7 labels from 40,000 comments",
        "test_supervised.py::test_fitting_many_rows[7]",
        "tf-idf and LogisticRegression",
    ),
    ("`CountVectorizer`", "test_text.py::test_counting[short]", "scikit-learn"),
    ("`TruncatedSVD(100)`", "test_decomposition.py::test_truncated_svd[short]", "randomized"),
    ("Krippendorff's alpha, 100,000 ratings", "test_agreement.py::test_alpha_against_nltk", "NLTK"),
]
HEADLINE = {task: (f"benchmarks/{test}", peer) for task, test, peer in _ROWS}
