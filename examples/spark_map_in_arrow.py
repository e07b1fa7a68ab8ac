"""The scorer in Spark's mapInArrow, here on one machine. Executors need emofast installed.

SPARK_LOCAL_IP=127.0.0.1 python examples/spark_map_in_arrow.py
"""

from functools import partial
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

import emofast

spark = SparkSession.builder.config(
    map={"spark.master": "local[2]", "spark.driver.host": "127.0.0.1", "spark.ui.enabled": False}
).getOrCreate()
path = str(Path(__file__).with_name("messages.csv"))
messages = spark.read.csv(path, header=True, multiLine=True, escape='"')

schema = from_arrow_schema(emofast.score_frame(messages.limit(0).toArrow()).schema)
scored = messages.mapInArrow(partial(emofast.score_batches, n_jobs=1), schema)
scored.groupBy("emotion").count().orderBy("emotion").show()
