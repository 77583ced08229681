"""Splits tables of vega-datasets, and scores XGBoost and LightGBM on them: 100 trees at a rate of 0.1, else as they come.

Each split is saved in `--folder` as two CSV files, with the label in the column `y`.
"""

import argparse
import json

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.metrics import roc_auc_score

SPLITS = 3
# The file, the label, the value that makes it two classes, and the columns to leave out: ids, dates and giveaways.
TASKS = [
    ("iowa-electricity.csv", "net_generation", None, []),
    ("driving.json", "gas", None, []),
    ("barley.json", "yield", None, []),
    ("gapminder-health-income.csv", "health", None, ["country"]),
    ("penguins.json", "Body Mass (g)", None, []),
    ("penguins.json", "Sex", "MALE", []),
    ("cars.json", "Miles_per_Gallon", None, ["Name"]),
    ("cars.json", "Origin", "Japan", ["Name"]),
    ("population.json", "people", None, []),
    ("gapminder.json", "life_expect", None, []),
    ("disasters.csv", "Deaths", None, []),
    ("seattle-weather.csv", "temp_max", None, ["date"]),
    ("seattle-weather.csv", "weather", "sun", ["date"]),
    ("unemployment-across-industries.json", "rate", None, ["date", "count"]),
    ("movies.json", "IMDB Rating", None, ["Title", "Release Date"]),
    ("movies.json", "MPAA Rating", "R", ["Title", "Release Date"]),
    ("airports.csv", "latitude", None, ["iata", "name", "city"]),
    ("jobs.json", "perc", None, ["count"]),
    ("birdstrikes.csv", "Time of day", "Night", ["Flight Date"]),
    ("flights-10k.json", "delay", None, ["date"]),
]


def read(file, label, positive, unused):
    path = f"{args.data}/{file}"
    table = pd.read_json(path, convert_dates=False) if file.endswith("json") else pd.read_csv(path)
    table = table.dropna(subset=[label]).drop(columns=unused).reset_index(drop=True)
    y = table.pop(label)
    # The peers would take a year that is written as a date for a category.
    for name in {"year", "Year"} & set(table):
        table[name] = table[name].astype(str).str[:4].astype(int)
    return table, (y == positive).astype(int) if positive else y.astype(float)


def scores(table, y, held, classify) -> dict:
    x = pd.DataFrame({f"c{j}": table[name] for j, name in enumerate(table)})
    x = x.astype({name: "category" for name in x if not pd.api.types.is_numeric_dtype(x[name])})
    settings = {"objective": "binary:logistic" if classify else "reg:squarederror", "eta": 0.1, "nthread": 1}
    first = xgboost.train(settings, xgboost.DMatrix(x[~held], y[~held], enable_categorical=True), 100)
    settings = {"objective": "binary" if classify else "regression", "num_threads": 1, "verbose": -1}
    second = lightgbm.train(settings, lightgbm.Dataset(x[~held], y[~held]), 100)

    def score(predicted) -> float:
        return float(roc_auc_score(y[held], predicted) if classify else np.sqrt(((predicted - y[held]) ** 2).mean()))

    return {
        "xgboost": score(first.predict(xgboost.DMatrix(x[held], enable_categorical=True))),
        "lightgbm": score(second.predict(x[held])),
    }


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("workload", choices=["trees"])
parser.add_argument("--data", required=True)
parser.add_argument("--folder", required=True)
args = parser.parse_args()
tasks = []
for number, (file, label, positive, unused) in enumerate(TASKS):
    table, y = read(file, label, positive, unused)
    splits = []
    for seed in range(SPLITS):
        held = np.random.default_rng(seed).permutation(len(y)) < len(y) // 5
        paths = {part: f"{args.folder}/{number}-{seed}-{part}.csv" for part in ["train", "test"]}
        table.assign(y=y)[~held].to_csv(paths["train"], index=False)
        table.assign(y=y)[held].to_csv(paths["test"], index=False)
        splits.append({**paths, **scores(table, y, held, positive is not None)})
    tasks.append({"file": file, "label": label, "rows": len(y), "classify": positive is not None, "splits": splits})
print(json.dumps({"tasks": tasks}))
