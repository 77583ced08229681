export interface Quadrature {
  readonly points: Float64Array;
  readonly weights: Float64Array;
}

const NEWTON_STEPS = 8;

/** Gauss and Legendre's rule on (0, 1). It is exact for a polynomial of a degree below twice `count`. */
export function quadrature(count: number): Quadrature {
  const [points, weights] = [new Float64Array(count), new Float64Array(count)];
  for (let i = 0; i < count; i++) {
    // The points are the roots of Legendre's polynomial, and this is close to one.
    let x = Math.cos((Math.PI * (i + 0.75)) / (count + 0.5));
    let slope = 1;
    for (let step = 0; step < NEWTON_STEPS; step++) {
      let [value, below] = [x, 1];
      for (let n = 2; n <= count; n++) [value, below] = [((2 * n - 1) * x * value - (n - 1) * below) / n, value];
      slope = (count * (x * value - below)) / (x * x - 1);
      x -= value / slope;
    }
    points[i] = (1 + x) / 2;
    weights[i] = 1 / ((1 - x * x) * slope * slope);
  }
  return { points, weights };
}
