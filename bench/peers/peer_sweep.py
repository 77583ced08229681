"""A grid of penalties for logistic regression, with pandas and scikit-learn: one read, then a fit for each.

The file has a 0/1 column `y`. With several --jobs, fits run side by side. The clock stops once they are done; their
objectives (summed log-loss + l2 |w|^2 / 2) are printed so that they can be compared.
"""

import time

started = time.perf_counter()

import argparse
import json

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits


def fit(l2: float) -> LogisticRegression:
    with threadpool_limits(1 if args.jobs > 1 else None, "openmp"):
        return LogisticRegression(C=1 / l2, tol=args.tol, max_iter=1000).fit(points, label)


def objective(model: LogisticRegression) -> float:
    margins = (2 * label - 1) * model.decision_function(points)
    return float(np.logaddexp(0, -margins).sum() + 0.5 * (model.coef_**2).sum() / model.C)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine", choices=["sklearn"])
parser.add_argument("--file", required=True)
parser.add_argument("--l2", required=True, help="the penalties, with commas between them")
parser.add_argument("--tol", type=float, default=1e-6)
parser.add_argument("--jobs", type=int, default=1)
args = parser.parse_args()

table = pd.read_csv(args.file, engine="pyarrow")
label = table.pop("y").to_numpy()
points = np.ascontiguousarray(table.to_numpy())
models = Parallel(args.jobs, prefer="threads")(delayed(fit)(float(l2)) for l2 in args.l2.split(","))
seconds = round(time.perf_counter() - started, 3)
print(json.dumps({"peer": args.engine, "seconds": seconds, "objectives": [objective(model) for model in models]}))
