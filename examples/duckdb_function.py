"""The scorer as a DuckDB function.

python examples/duckdb_function.py
"""

from pathlib import Path

import duckdb

import emofast

database = duckdb.connect()
database.create_function(
    "emotion",
    lambda texts: emofast.score(texts, n_jobs=1)["emotion"],  # DuckDB has its own threads
    ["VARCHAR"],
    "VARCHAR",
    type="arrow",
    null_handling="special",  # a text with nothing to go on gives NULL
)
messages = database.read_csv(str(Path(__file__).with_name("messages.csv")))
database.sql("SELECT emotion(text) AS emotion, count(*) FROM messages GROUP BY 1 ORDER BY 1").show()
