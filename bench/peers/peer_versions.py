"""The version of each peer."""

import json
import subprocess
from importlib.metadata import version

PACKAGES = {
    "Ray": "ray",
    "Dask": "distributed",
    "Spark": "pyspark",
    "scikit-learn": "scikit-learn",
    "pandas": "pandas",
    "XGBoost": "xgboost",
    "LightGBM": "lightgbm",
}
mpi = subprocess.check_output(["mpirun", "--version"], text=True).splitlines()[0].split()[-1]
print(json.dumps({"Open MPI": mpi, **{name: version(package) for name, package in PACKAGES.items()}}))
