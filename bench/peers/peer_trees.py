"""Boosted trees from a Parquet file to a saved model: trees of depth 6, at a rate of 0.1, on two threads.

`write` makes the training and the held-out file, with pyarrow's defaults. The others stop their clock once the model is
saved, and then print its AUC on the held-out file.
"""

import time

started = time.perf_counter()

import argparse
import json

FEATURES, DEPTH, RATE, THREADS = 28, 6, 0.1, 2


def write() -> None:
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(1)
    weights = random.normal(size=FEATURES) / 4
    for path, rows in [(args.file, args.rows), (args.heldout, args.rows // 10)]:
        x = random.normal(size=(rows, FEATURES))
        margin = x @ weights + x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + (np.abs(x[:, 3]) - 0.8) * x[:, 4]
        x[:, ::4] = np.exp(x[:, ::4])
        table = pd.DataFrame(x, columns=[f"x{j}" for j in range(FEATURES)])
        table["label"] = (random.logistic(size=rows) < margin).astype(int)
        table.to_parquet(path)


def read(path):
    import pandas as pd

    table = pd.read_parquet(path)
    return table, table.pop("label")


def auc_of(predict) -> float:
    from sklearn.metrics import roc_auc_score

    table, label = read(args.heldout)
    return roc_auc_score(label, predict(table))


def with_xgboost():
    import xgboost

    settings = {"objective": "binary:logistic", "tree_method": "hist", "max_depth": DEPTH, "eta": RATE}
    rows = xgboost.QuantileDMatrix(*read(args.file), nthread=THREADS)
    model = xgboost.train({**settings, "nthread": THREADS}, rows, args.trees)
    model.save_model("model.json")
    return time.perf_counter(), auc_of(model.inplace_predict)


def with_lightgbm():
    import lightgbm

    settings = {"objective": "binary", "max_depth": DEPTH, "num_leaves": 1 << DEPTH, "learning_rate": RATE}
    model = lightgbm.train({**settings, "num_threads": THREADS, "verbose": -1}, lightgbm.Dataset(*read(args.file)), args.trees)
    model.save_model("model.txt")
    return time.perf_counter(), auc_of(model.predict)


def with_mllib():
    from pyspark.ml.classification import GBTClassifier
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master(f"local[{THREADS}]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.driver.memory", "8g").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    assembler = VectorAssembler(inputCols=[f"x{j}" for j in range(FEATURES)], outputCol="features")
    # The file is one row group, which Spark would leave to one core.
    rows = assembler.transform(spark.read.parquet(args.file)).select("features", "label").repartition(THREADS).cache()
    model = GBTClassifier(maxIter=args.trees, maxDepth=DEPTH, stepSize=RATE, maxBins=255, seed=0).fit(rows)
    model.save("model")
    ended = time.perf_counter()
    scored = model.transform(assembler.transform(spark.read.parquet(args.heldout)))
    return ended, BinaryClassificationEvaluator(numBins=0).evaluate(scored)


ENGINES = {"xgboost": with_xgboost, "lightgbm": with_lightgbm, "mllib": with_mllib}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine", choices=["write", *ENGINES])
parser.add_argument("--file", required=True)
parser.add_argument("--heldout", required=True)
parser.add_argument("--rows", type=int, default=1_000_000)
parser.add_argument("--trees", type=int, default=100)
args = parser.parse_args()
if args.engine == "write":
    write()
    print(json.dumps({"rows": args.rows}))
else:
    ended, auc = ENGINES[args.engine]()
    print(json.dumps({"peer": args.engine, "seconds": round(ended - started, 3), "auc": auc}))
