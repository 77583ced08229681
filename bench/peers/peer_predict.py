"""Applying a saved model, with pandas and scikit-learn or XGBoost, on two threads.

The file has columns x0, x1, ... and a 0/1 `label`. `fit` saves a model. `file` loads it and writes the columns that
`imru predict` does. `row` gives the mean time for one row, which is already an array, after as many rows to warm up.
"""

import time

started = time.perf_counter()

import argparse
import json
import pickle

import pandas as pd


def fit(table, label) -> None:
    if args.kind == "gbt":
        from xgboost import XGBClassifier

        model = XGBClassifier(n_estimators=100, max_depth=6, learning_rate=0.1, n_jobs=2)
    else:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(max_iter=1000)
    with open(args.model, "wb") as file:
        pickle.dump(model.fit(table, label), file)


def predict_file(model, table) -> None:
    shares = model.predict_proba(table)
    output = pd.DataFrame(shares, columns=[f"probability_{label}" for label in model.classes_])
    output.insert(0, "prediction", model.classes_[shares.argmax(axis=1)])
    output.to_csv(args.out, index=False)


def time_one_row(model, table) -> float:
    booster = model.get_booster()
    booster.set_param("nthread", 1)
    rows = [row.reshape(1, -1).copy() for row in table.to_numpy()[: 2 * args.rows]]
    for row in rows[args.rows :]:
        booster.inplace_predict(row)
    before = time.perf_counter()
    for row in rows[: args.rows]:
        booster.inplace_predict(row)
    return (time.perf_counter() - before) / args.rows


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("step", choices=["fit", "file", "row"])
parser.add_argument("--kind", choices=["logistic", "gbt"], required=True)
parser.add_argument("--file", required=True)
parser.add_argument("--model", required=True)
parser.add_argument("--out")
parser.add_argument("--rows", type=int)
args = parser.parse_args()

table = pd.read_csv(args.file, engine="pyarrow")
label = table.pop("label")
seconds = None
if args.step == "fit":
    fit(table, label)
else:
    with open(args.model, "rb") as file:
        model = pickle.load(file)
    if args.step == "row":
        seconds = time_one_row(model, table)
    else:
        predict_file(model, table)
print(json.dumps({"seconds": seconds or time.perf_counter() - started}))
