"""Clusters of documents by latent semantic analysis and k-means, in plain scikit-learn.

    python -m emofast.accel examples/lsa_clusters.py [FILE]

FILE is UTF-8 text with one document a line; without it, a small sample is used.
"""

import sys
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("notes.txt")
documents = path.read_text(encoding="utf-8-sig").splitlines()
n_clusters = min(20, len(documents) // 10 or 1)

# Between vectors of length 1, the distance that k-means measures goes with the cosine.
vectors = make_pipeline(
    HashingVectorizer(stop_words="english", n_features=2**16, norm=None),
    TfidfTransformer(),
    TruncatedSVD(min(100, len(documents) // 8 or 1), random_state=0),
    Normalizer(),
).fit_transform(documents)
kmeans = KMeans(n_clusters, random_state=0)
distances = kmeans.fit_transform(vectors).round(6)

# A hashed column has no name, so each cluster is shown by the document nearest its centre.
for cluster, nearest in enumerate(distances.argmin(axis=0)):
    print(f"{(kmeans.labels_ == cluster).sum():6} {documents[nearest][:90]}")
