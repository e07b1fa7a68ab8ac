"""Search by tf-idf and truncated SVD (latent semantic analysis), in plain scikit-learn.

    python -m emofast.accel examples/lsa_search.py [QUERY [FILE]]

FILE is UTF-8 text with one document a line; without it, a small sample is used.
"""

import sys
from pathlib import Path

from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

query = sys.argv[1] if sys.argv[1:] else "a delayed train"
path = Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).with_name("notes.txt")
documents = path.read_text(encoding="utf-8-sig").splitlines()
rank = min(100, len(documents) // 4 or 1)

pipeline = make_pipeline(TfidfVectorizer(stop_words="english"), TruncatedSVD(rank, random_state=0))
vectors = pipeline.fit_transform(documents)

similarities = cosine_similarity(pipeline.transform([query]), vectors)[0]
for row in (-similarities).argsort()[:3]:
    print(f"{similarities[row]:.2f} {documents[row]}")
