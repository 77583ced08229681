import { defineJob, done, next, sum } from 'imru';

const shapes = {
  large: () => ({ weights: new Uint8Array(2 ** 30 + 1) }),
  deep: () => Array.from({ length: 100_000 }).reduce((inner) => [inner], 0),
};

class One {
  map() {
    return 1;
  }
}

class Start {
  initialize({ params }) {
    return next(shapes[params.shape]());
  }

  update(total) {
    return done(total);
  }
}

export default defineJob({ module: import.meta.url, params: { shape: 'large' }, map: One, reduce: sum, update: Start });
