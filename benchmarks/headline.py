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
        "Score a CSV file of 3 million rows",
        "test_files.py::test_file_to_file[csv]",
        "a polars script around score_frame",
    ),
    (
        "Learn 7 labels from 40,000 comments",
        "test_supervised.py::test_fitting_many_rows[7]",
        "tf-idf and LogisticRegression",
    ),
    ("`CountVectorizer`", "test_text.py::test_counting[short]", "scikit-learn"),
    (
        "`HashingVectorizer`",
        "test_text.py::test_patched_vectorizer[hashing-English-short]",
        "scikit-learn",
    ),
    (
        "Tf-idf of character 3- to 5-grams",
        "test_text.py::test_patched_vectorizer[char_wb-English-long]",
        "scikit-learn",
    ),
    ("`NMF(10)`", "test_decomposition.py::test_nmf_with_its_defaults[short]", "scikit-learn"),
    ("`MiniBatchNMF(20)`", "test_topic_models.py::test_minibatch_nmf_fit[short]", "scikit-learn"),
    (
        "`LatentDirichletAllocation(20)`",
        "test_topic_models.py::test_lda_fit[batch-float64-short]",
        "scikit-learn",
    ),
    (
        "Tf-idf, then `TruncatedSVD(100)`",
        "test_text.py::test_patched_pipeline[TfidfVectorizer, TruncatedSVD(100)]",
        "scikit-learn",
    ),
    (
        '`TruncatedSVD(100, algorithm="arpack")`',
        "test_decomposition.py::test_arpack[short]",
        "scikit-learn",
    ),
    (
        "The whole script `topic_extraction.py`",
        "test_topic_models.py::test_whole_script[topic_extraction.py-short-20]",
        "scikit-learn",
    ),
    (
        "The whole script `lsa_clusters.py`",
        "test_topic_models.py::test_whole_script[lsa_clusters.py-short-6]",
        "scikit-learn",
    ),
]
HEADLINE = {task: (f"benchmarks/{test}", peer) for task, test, peer in _ROWS}
