// Why the maps take as long as they do.
import { Phase } from '#engine/spans.js';
import { plural } from '#text';
import { byHost, sum } from './busy.js';
import type { Diagnosis } from './limit.js';
import { isUpdateRow } from './model.js';
import type { Row, Trace } from './model.js';
import { median } from './quantiles.js';
import { describeStall, findStalls } from './stalls.js';
import { formatRatio } from './words.js';

/** A map is slow from this many times the median. */
const SLOW = 1.5;
/** Slowness is named only if it costs this share of the time spent mapping, and this long. */
const LEAST_SHARE = 0.2;
const LEAST_MS = 50;

interface Partition {
  index: number;
  rounds: number;
  meanMs: number;
  /** The geometric mean. */
  typicalMs: number;
}

interface Maps {
  /** The mapper evaluators that hold the partitions last. */
  holders: Row[];
  partitions: Map<number, Partition>;
  matters: (excessMs: number) => boolean;
  mapMs: number;
  /** Whether partitions have moved, which leaves their counts uneven on purpose. */
  balanced: boolean;
}

function holdersOf(rows: Row[]): Row[] {
  const holderOf = new Map(rows.flatMap((row) => (isUpdateRow(row) ? [] : row.tasks.map((task) => [task, row]))));
  return [...new Set(holderOf.values())];
}

/**
 * The time that maps add to the run. The stretch from a round's first map to its last also holds the reductions between
 * them and the wait for a late broadcast, so it counts only as far as `roomMs`, and as far as the maps could fill it.
 */
export function mappingMs({ rows, sums }: Trace, roomMs: number): number {
  const busiestMs = sums.rows.reduce((ms, phases) => Math.max(ms, phases[Phase.map]!), 0);
  const perCore = [...byHost(holdersOf(rows)).values()].map((held) => held.length / (held[0]!.cores ?? Infinity));
  const fillMs = 2 * Math.max(busiestMs, sums.longestMs) * Math.max(1, ...perCore);
  return Math.min(sums.mappingMs, Math.max(busiestMs, Math.min(roomMs, fillMs)));
}

/** `share` says how much of the run the maps take. */
export function diagnoseMaps(trace: Trace, mapMs: number, share: string): Diagnosis {
  const { rows, sums, moves } = trace;
  const partitions = new Map<number, Partition>();
  sums.partitions.forEach((times, index) => {
    if (!times) return;
    const { count, totalMs, logMs } = times;
    partitions.set(index, { index, rounds: count, meanMs: totalMs / count, typicalMs: Math.exp(logMs / count) });
  });
  const matters = (excessMs: number): boolean => excessMs >= Math.max(LEAST_MS, LEAST_SHARE * mapMs);
  const maps = { holders: holdersOf(rows), partitions, matters, mapMs, balanced: moves.length > 0 };
  const { limit, sentence } =
    stall(trace, maps) ?? slowHost(maps) ?? slowPartition(maps) ?? placement(maps) ?? balance(maps);
  return { limit, sentence: `Maps take ${share}${sentence}.` };
}

function heldBy(rows: Row[], { partitions }: Maps): Partition[] {
  return rows.flatMap((row) => row.tasks.flatMap((task) => partitions.get(task as number) ?? []));
}

const typical = (partitions: Partition[]): number => median(partitions.map(({ typicalMs }) => typicalMs));

function stall(trace: Trace, { matters }: Maps): Diagnosis | undefined {
  const [worst, ...alike] = findStalls(trace);
  if (!worst || !matters(sum([worst, ...alike].map(({ excessMs }) => excessMs)))) return undefined;
  const more = alike.length === 0 ? '' : `, and ${alike.length} more ${alike.length === 1 ? 'stalls' : 'stall'} too`;
  return { limit: 'slow-partition', sentence: `: ${describeStall(trace, worst)}${more}` };
}

/** With one partition on a host, there is no telling which of the two is slow. */
function slowHost(maps: Maps): Diagnosis | undefined {
  const hosts = [...byHost(maps.holders)].map(([host, rows]) => ({ host, rows, held: heldBy(rows, maps) }));
  const [slowest, ...others] = hosts
    .filter(({ held }) => held.length > 0)
    .sort((a, b) => typical(b.held) - typical(a.held));
  if (!slowest || others.length === 0 || slowest.held.length < 2) return undefined;
  const { host, rows, held } = slowest;
  const usualMs = typical(others.flatMap((other) => other.held));
  if (held.filter(({ typicalMs }) => typicalMs >= SLOW * usualMs).length < 0.75 * held.length) return undefined;
  if (!maps.matters(sum(held.map(({ meanMs, rounds }) => (meanMs - usualMs) * rounds)) / rows.length)) return undefined;
  const ratio = formatRatio(typical(held) / usualMs);
  return { limit: 'slow-host', sentence: `: on host ${host} they take ${ratio} as long as on the others` };
}

function slowPartition({ partitions, matters }: Maps): Diagnosis | undefined {
  const [slowest, ...others] = [...partitions.values()].sort((a, b) => b.typicalMs - a.typicalMs);
  if (!slowest || others.length === 0) return undefined;
  const usualMs = typical(others);
  const ratio = slowest.typicalMs / usualMs;
  const alike = others.filter(({ typicalMs }) => typicalMs >= Math.max(SLOW * usualMs, slowest.typicalMs / SLOW));
  const excessMs = sum([slowest, ...alike].map(({ typicalMs, rounds }) => (typicalMs - usualMs) * rounds));
  if (ratio < SLOW || !matters(excessMs)) return undefined;
  const more =
    alike.length === 0 ? '' : `, and ${alike.length} more ${alike.length === 1 ? 'is' : 'are'} nearly as slow`;
  return {
    limit: 'slow-partition',
    sentence: `: partition ${slowest.index} takes ${formatRatio(ratio)} the median map time${more}`,
  };
}

function placement({ holders, balanced }: Maps): Diagnosis | undefined {
  const count = sum(holders.map(({ tasks }) => tasks.length));
  const most = Math.max(...holders.map(({ tasks }) => tasks.length));
  const hosts = [...byHost(holders)].map(([host, rows]) => ({ host, used: rows.length, cores: rows[0]!.cores ?? NaN }));
  const cores = sum(hosts.map((host) => host.cores));
  const crowded = hosts.find((host) => host.used > host.cores);
  if (crowded) {
    const sentence = `, and ${crowded.used} mapper evaluators share ${plural(crowded.cores, 'core')} on ${crowded.host}`;
    return { limit: 'shared-cores', sentence };
  }
  if (count === holders.length && count <= cores / 2) {
    const sentence = `, with only ${plural(count, 'partition')} for ${cores} cores; raise --partitions`;
    return { limit: 'few-partitions', sentence };
  }
  if (balanced || most < (1.25 * count) / holders.length) return undefined;
  const sentence = `, and ${count} partitions do not spread evenly over ${holders.length} evaluators; raise --partitions`;
  return { limit: 'uneven-partitions', sentence };
}

function balance(maps: Maps): Diagnosis {
  const workMs = sum([...maps.partitions.values()].map(({ meanMs, rounds }) => meanMs * rounds));
  const evenMs = workMs / maps.holders.length;
  if (workMs > 0 && maps.mapMs >= SLOW * evenMs && maps.matters(maps.mapMs - evenMs)) {
    const ratio = formatRatio(maps.mapMs / evenMs);
    return { limit: 'jitter', sentence: `, ${ratio} what an even spread would, though no one partition is the cause` };
  }
  return { limit: 'map', sentence: ' and none stands out; it needs a quicker map or more evaluators' };
}
