# From raw measurements to predicted species. In a clone:
#   node packages/cli/bin/imru.js pipeline examples/penguins/pipeline.yaml
steps:
  prepare:
    command: [node, prepare.js, ../../node_modules/vega-datasets/data/penguins.json]
    inputs: [prepare.js, ../../node_modules/vega-datasets/data/penguins.json]
    outputs: [out/train.csv, out/validate.csv, out/new.csv]

  tune:
    sweep:
      job: logistic
      params: { file: out/train.csv, validate: out/validate.csv, label: species }
      objective: { metric: validationLoss, direction: minimize }
      algorithm: grid
      space:
        l2: { min: 0.01, max: 100, scale: log, steps: 3 }
      parallelTrials: 2
    out: out/model.json
    report: out/sweep.json

  predict:
    command: [node, ../../packages/cli/bin/imru.js, predict, out/model.json, out/new.csv, --out, out/predictions.csv]
    inputs: [out/model.json, out/new.csv]
    outputs: [out/predictions.csv]
