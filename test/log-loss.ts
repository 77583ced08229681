/** Logistic regression's objective and its gradient, written out plainly. Each slope is measured against the sizes of its terms. */
export function objective({ classes, coefficients, intercept }, { rows, labels }, l2) {
  const slopes = coefficients.map((w) => [...w.map((x) => l2 * x), 0]);
  const sizes = slopes.map((row) => row.map(Math.abs));
  let [loss, correct] = [0, 0];
  rows.forEach((row, i) => {
    const scores = coefficients.map((w, k) => row.reduce((sum, x, j) => sum + x * w[j], intercept[k]));
    const odds = (classes.length === 2 ? [0, ...scores] : scores).map(Math.exp);
    const p = odds.map((x) => x / odds.reduce((a, b) => a + b));
    loss -= Math.log(p[classes.indexOf(labels[i])]);
    correct += classes[p.indexOf(Math.max(...p))] === labels[i];
    slopes.forEach((slope, k) => {
      const c = classes.length === 2 ? 1 : k;
      [...row, 1].forEach((x, j) => {
        slope[j] += x * (p[c] - (classes[c] === labels[i]));
        sizes[k][j] += Math.abs(x * (p[c] - (classes[c] === labels[i])));
      });
    });
  });
  const penalty = (l2 / 2) * coefficients.flat().reduce((sum, x) => sum + x * x, 0);
  const slope = Math.max(...slopes.flatMap((row, k) => row.map((x, j) => x && Math.abs(x) / sizes[k][j])));
  return { loss: loss + penalty, slope, accuracy: correct / rows.length };
}
