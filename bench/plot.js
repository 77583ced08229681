import { judge } from './table.js';

const [WIDTH, ROW, LABELS, DECADE] = [1000, 18, 480, 90];
/** Okabe and Ito's blue and vermilion, which colour-blind readers can tell apart. */
const [WIN, LOSS, TIE] = ['#0072b2', '#d55e00', '#999'];

/** An SVG of how many times faster or slower imru is than each contender, on a logarithmic scale. */
export function plot(results) {
  const rows = results.flatMap(({ title, engines: [ours, ...others] }) =>
    others.map(({ name, times }, i) => ({ title: i === 0 ? title : '', name, ...judge(ours.times, times) })),
  );
  const xOf = (ratio) => Math.round(LABELS + DECADE * (1.2 + Math.log10(Math.max(ratio, 1 / 15))));
  const text = (x, y, anchor, content) => `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;
  const height = ROW * (rows.length + 3);
  const grid = [0.1, 1, 10, 100, 1000].flatMap((ratio) => [
    `<path d="M${xOf(ratio)} ${1.5 * ROW}V${height - ROW}" stroke="${ratio === 1 ? '#222' : '#ddd'}"/>`,
    text(xOf(ratio), ROW, 'middle', ratio === 1 ? 'equal' : ratio < 1 ? '10× slower' : `${ratio}× faster`),
  ]);
  const bars = rows.flatMap(({ title, name, ratio, tie, verdict }, i) => {
    const y = ROW * (i + 2.5);
    const [left, right] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))];
    return [
      title ? `<path d="M8 ${y - 13}H${WIDTH - 8}" stroke="#eee"/>${text(8, y, 'start', title)}` : '',
      text(LABELS, y, 'end', name),
      `<rect x="${left}" y="${y - 10}" width="${right - left}" height="12" fill="${tie ? TIE : ratio >= 1 ? WIN : LOSS}"/>`,
      text(right + 5, y, 'start', verdict),
    ];
  });
  const head = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`;
  return [head, '<rect width="100%" height="100%" fill="#fff"/>', ...grid, ...bars.filter(Boolean), '</svg>\n'].join(
    '\n',
  );
}
