import { defineJob, done, next, sum } from 'imru';

class Echo {
  map(model) {
    return model;
  }
}

class Verify {
  initialize({ params }) {
    const model = new Float64Array((params.megabytes * 2 ** 20) / 8);
    for (let i = 0; i < model.length; i++) model[i] = i;
    return next(model);
  }

  update(total, { partitions }) {
    let right = 0;
    for (let i = 0; i < total.length; i++) if (total[i] === i * partitions) right++;
    return done({ length: total.length, right });
  }
}

export default defineJob({
  module: import.meta.url,
  params: { megabytes: 512 },
  partitions: 2,
  map: Echo,
  reduce: sum,
  update: Verify,
});
