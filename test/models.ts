// Model files made by hand, with every kind of column, and rows for them. No training is needed to have them.
import { sequence } from './training.js';

const TOWNS = Array.from({ length: 300 }, (_, i) => `town ${i}`).sort();

const COLUMNS = [
  { name: 'size' },
  { name: 'colour', categories: ['blue', 'grün', 'red'] },
  { name: 'when', date: true },
  { name: 'town', categories: TOWNS },
  { name: 'price' },
];
const DATE_FEATURES = ['when:time', 'when:month', 'when:weekday', 'when:hour'];

/** With gaps, unseen categories, the missing value -999, and dates from 1875 to 2128. */
export function rowsOf(count, random = sequence(7)) {
  const pick = (values) => values[Math.floor(random() * values.length)];
  const orGap = (value) => (random() < 0.15 ? null : value);
  return Array.from({ length: count }, () => ({
    // Some are on a threshold, and some so near one that float32 cannot tell them from it.
    size: orGap(Math.floor(random() * 10) / 10 + pick([0, 1e-12, -1e-12, 0.05])),
    colour: orGap(pick(['blue', 'grün', 'red', 'mauve', 'NA'])),
    when: orGap(new Date(Math.floor(random() * 8e12 - 3e12))),
    town: orGap(random() < 0.1 ? 'Atlantis' : pick(TOWNS)),
    price: orGap(random() < 0.1 ? -999 : random() * 1e6),
  }));
}

/** `scale` is the size of a leaf. */
export function treesModel({ classes, count = 12, depth = 5, scale = 1, seed = 3 } = {}) {
  const random = sequence(seed);
  const outputs = classes?.length > 2 ? classes.length : 1;
  const whole = (end) => Math.floor(random() * end);
  const subset = (size, share) => Array.from({ length: size }, (_, code) => code).filter(() => random() < share);
  const splits = [
    () => (random() < 0.1 ? Number.MAX_VALUE : whole(10) / 10),
    () => subset(3, 0.5),
    () => random() * 8e9 - 3e9,
    () => 1 + whole(11),
    () => whole(6),
    () => whole(23),
    () => subset(random() < 0.5 ? TOWNS.length : 28 + whole(8), random()),
    () => random() * 1e6,
  ];
  const trees = Array.from({ length: count }, (_, t) => {
    const nodes = [];
    const grow = (levels) => {
      const node = { feature: -1, threshold: 0, missingLeft: 0, categories: null, left: -1, right: -1, value: 0 };
      const place = nodes.push(node) - 1;
      if (levels === 0 || random() < 0.1) {
        Object.assign(node, { value: scale * (random() - 0.5), cover: 1 + whole(50) });
        return place;
      }
      const feature = whole(splits.length);
      const split = splits[feature]();
      const rule = Array.isArray(split) ? { categories: split } : { threshold: split, missingLeft: whole(2) };
      const [left, right] = [grow(levels - 1), grow(levels - 1)];
      Object.assign(node, { feature, ...rule, left, right, cover: nodes[left].cover + nodes[right].cover });
      return place;
    };
    grow(t === 2 ? 0 : depth);
    return Object.fromEntries(Object.keys(nodes[0]).map((field) => [field, nodes.map((node) => node[field])]));
  });
  const features = ['size', 'colour', ...DATE_FEATURES, 'town', 'price'];
  const base = Array.from({ length: outputs }, () => scale * random());
  const result = { rows: 99, columns: COLUMNS, naValues: ['-999'], features, classes, base, trees };
  return { format: 2, kind: 'gbt', ...result, importance: features.map(() => 0) };
}

/** A linear, logistic or k-means model that imputes and scales. */
export function preparedModel(kind, classes) {
  const random = sequence(5);
  const [size, colour, when, town, price] = COLUMNS;
  const columns = [
    { ...size, fill: [0.4], flagged: true },
    { ...colour, flagged: true },
    { ...when, fill: [1e9, 6.5, 3, 11.5], flagged: true },
    town,
    { ...price, fill: [5e5] },
  ];
  const categorical = (name) => [name, 0, 1];
  const described = [
    ['size', 0.4, 0.3],
    ['size:missing', 0.15, 0.35],
    ...['colour=blue', 'colour=grün', 'colour=red', 'colour:missing'].map(categorical),
    ...DATE_FEATURES.map((name, i) => [name, columns[2].fill[i], [2e9, 3.4, 2, 7][i]]),
    ['when:missing', 0.15, 0.35],
    ...TOWNS.map((name) => categorical(`town=${name}`)),
    ['price', 5e5, 3e5],
  ];
  const [features, centers, scales] = [0, 1, 2].map((i) => described.map((feature) => feature[i]));
  const rows = (count) => Array.from({ length: count }, () => features.map(() => random() - 0.5));
  const outputs = classes?.length > 2 ? classes.length : 1;
  const own = {
    linear: () => ({ coefficients: rows(1)[0].map((x) => 1e5 * x), intercept: 123_456.789 }),
    logistic: () => ({ classes, coefficients: rows(outputs), intercept: rows(outputs).map(([x]) => x / 5) }),
    kmeans: () => ({ centers: rows(4), sizes: [1, 1, 1, 1], inertia: 1 }),
  }[kind]();
  const preparation = { columns, naValues: ['-999'], gaps: true, centers, scales };
  return { format: 2, kind, rows: 99, features, preparation, ...own };
}

export const TABLE_MODELS = {
  linear: preparedModel('linear'),
  'logistic, two classes': preparedModel('logistic', [-1, 1]),
  'logistic, three classes': preparedModel('logistic', ['+', '-', 'ø']),
  kmeans: preparedModel('kmeans'),
  'gbt, numbers': treesModel({ count: 101, scale: 1e5 }),
  'gbt, two classes': treesModel({ classes: [0.5, 1.5] }),
  'gbt, three classes': treesModel({ classes: ['a', 'b', 'c'], count: 21 }),
};

export function csvOf(rows) {
  const cell = (value) => (value instanceof Date ? value.toISOString() : (value ?? ''));
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.map(cell).join()}\n`).join('');
}

/** A row as the features of `treesModel`, worked out without imru. An unseen category is as good as a gap there. */
export function featuresOf({ size, colour, when, town, price }) {
  const code = (column, name) => (name === null ? NaN : COLUMNS[column].categories.indexOf(name));
  const date = when
    ? [when.getTime() / 1000, when.getUTCMonth() + 1, (when.getUTCDay() + 6) % 7, when.getUTCHours()]
    : [NaN, NaN, NaN, NaN];
  return [size ?? NaN, code(1, colour), ...date, code(3, town), price === -999 ? NaN : (price ?? NaN)];
}

export function goesLeft(tree, node, features) {
  const value = features[tree.feature[node]];
  if (tree.categories[node]) return tree.categories[node].includes(value);
  return Number.isNaN(value) ? tree.missingLeft[node] === 1 : value <= tree.threshold[node];
}
