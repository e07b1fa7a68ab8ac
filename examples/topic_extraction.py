"""Topics by three methods, side by side, in plain scikit-learn.

    python -m emofast.accel examples/topic_extraction.py [FILE]

FILE is UTF-8 text with one document a line; without it, a small sample is used.
"""

import sys
from pathlib import Path

from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("notes.txt")
documents = path.read_text(encoding="utf-8-sig").splitlines()
n_topics = min(20, len(documents) // 10 or 1)

vectorizer = CountVectorizer(stop_words="english", min_df=2, max_df=0.5, max_features=10_000)
counts = vectorizer.fit_transform(documents)
weights = TfidfTransformer().fit_transform(counts)
terms = vectorizer.get_feature_names_out()

# LDA is a model of counts; the factorisations find clearer topics in tf-idf weights.
for method, matrix in (NMF, weights), (MiniBatchNMF, weights), (LatentDirichletAllocation, counts):
    model = method(n_topics, random_state=0)
    shares = model.fit_transform(matrix).sum(axis=0)
    print(method.__name__)
    for share, topic in zip(shares / shares.sum(), model.components_, strict=True):
        print(f"{share:5.0%}", *terms[(-topic.round(6)).argsort(kind="stable")[:8]])
