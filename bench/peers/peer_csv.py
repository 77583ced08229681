"""From a CSV file to a converged model, with pandas and scikit-learn or with Spark MLlib.

The file has columns x0, x1, ... and a 0/1 `label`. The clock stops once the model is fitted; the
objective (inertia, or summed log-loss + |w|^2 / 2) is printed so that the fits can be compared.
"""

import time

started = time.perf_counter()

import argparse
import json

import numpy as np


def with_sklearn() -> tuple[float, float]:
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.linear_model import LogisticRegression

    table = pd.read_csv(args.file, engine="pyarrow")
    label = table.pop("label").to_numpy()
    points = table.to_numpy()
    if args.algorithm == "kmeans":
        model = KMeans(args.k, n_init=1, tol=args.tol, random_state=0).fit(points)
        return time.perf_counter(), model.inertia_
    model = LogisticRegression(C=1, tol=args.tol, max_iter=1000).fit(points, label)
    ended = time.perf_counter()
    margins = (2 * label - 1) * model.decision_function(points)
    return ended, np.logaddexp(0, -margins).sum() + 0.5 * (model.coef_**2).sum()


def with_mllib() -> tuple[float, float]:
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.clustering import KMeans
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master(f"local[{args.mappers}]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.driver.memory", "8g").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    with open(args.file) as file:
        names = file.readline().strip().split(",")
    table = spark.read.csv(args.file, header=True, schema=",".join(f"{name} double" for name in names))
    points = VectorAssembler(inputCols=names[:-1], outputCol="features").transform(table)
    points = points.select("features", "label").cache()
    if args.algorithm == "kmeans":
        # MLlib bounds each centre's move; the others bound the sum of squared moves, relative to the variance.
        move = (args.tol * args.variance / args.k) ** 0.5
        model = KMeans(k=args.k, tol=move, maxIter=300, seed=0).fit(points)
        return time.perf_counter(), model.summary.trainingCost
    model = LogisticRegression(regParam=1 / args.rows, standardization=False, tol=args.tol, maxIter=1000).fit(points)
    return time.perf_counter(), model.summary.objectiveHistory[-1] * args.rows


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine", choices=["sklearn", "mllib"])
parser.add_argument("--algorithm", choices=["kmeans", "logistic"], required=True)
parser.add_argument("--file", required=True)
parser.add_argument("--rows", type=int, required=True)
parser.add_argument("--variance", type=float, required=True, help="the columns' mean variance")
parser.add_argument("--tol", type=float, required=True)
parser.add_argument("--k", type=int, default=16)
parser.add_argument("--mappers", type=int, default=2)
args = parser.parse_args()
ended, objective = (with_sklearn if args.engine == "sklearn" else with_mllib)()
print(json.dumps({"peer": args.engine, "seconds": round(ended - started, 3), "objective": float(objective)}))
