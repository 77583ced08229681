import { sequence } from './training.js';

/**
 * A raw table, the same on every run: gaps in numbers and categories, a sentinel, dates, an id, and weights of which some
 * are 0. With 3 towns its features are dense, and with 40 sparse.
 */
export function shops(count, towns) {
  const random = sequence(5);
  const orGap = (value) => (random() < 0.1 ? null : value);
  return Array.from({ length: count }, (_, id) => {
    const [area, rent, town] = [
      Math.round(1000 * random()) / 10,
      Math.round(1e6 * random()),
      Math.floor(towns * random()),
    ];
    const opened = new Date(Date.UTC(2020, 0, 1) + Math.floor(30_000 * random()) * 3_600_000);
    const sales = Math.round(3 * area - rent / 1e4 + 20 * (town % 3) + opened.getUTCHours() + 150 * random());
    return {
      id,
      area: orGap(area),
      rent: orGap(rent) ?? -999,
      town: orGap(`${town}.0`),
      opened: orGap(opened),
      share: Math.floor(8 * random()) / 2,
      sales,
      thrives: sales > 300 ? 'yes' : 'no',
      size: ['small', 'medium', 'large'][Number(sales > 120) + Number(sales > 300)],
    };
  });
}

export const SHOP_PARAMS = {
  oneHot: ['town'],
  text: ['town'],
  dates: ['opened'],
  naValues: ['-999'],
  weight: 'share',
  impute: true,
  standardize: true,
};

export function csvOf(rows) {
  const line = (row) => Object.values(row).map((cell) => cell?.toISOString?.() ?? cell ?? '');
  return [Object.keys(rows[0]), ...rows.map(line)].join('\n');
}
