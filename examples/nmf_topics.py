"""Topics by tf-idf and NMF, in plain scikit-learn.

    python -m emofast.accel examples/nmf_topics.py [FILE]

FILE is UTF-8 text with one document a line; without it, a small sample is used.
"""

import sys
from pathlib import Path

from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("notes.txt")
documents = path.read_text(encoding="utf-8-sig").splitlines()
n_topics = min(20, len(documents) // 10 or 1)

pipeline = make_pipeline(TfidfVectorizer(stop_words="english"), NMF(n_topics, random_state=0))
pipeline.fit(documents)

terms = pipeline[0].get_feature_names_out()
for number, topic in enumerate(pipeline[1].components_, 1):
    print(number, *terms[(-topic.round(6)).argsort(kind="stable")[:6]])
