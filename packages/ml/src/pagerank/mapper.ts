import type { MapContext, MapFunction } from '#api';
import type { Graph } from '#data';
import { countNames, occurrences, placeNames } from '../names/tally.js';
import type { Tally } from '../names/tally.js';
import { graphFromRows } from './in-memory.js';
import type { Settings } from './params.js';

/** The first round has none, and takes the census. */
export interface Request {
  /** Every vertex. It comes each round, since a mapper that a recovery rebuilt must number its vertices again. */
  names: Uint8Array;
  /** What each vertex sends along each of its edges, for a weight of 1. */
  shares: Float64Array;
}

export interface Answer {
  size: { rows: number; edges: number } | undefined;
  /** A degree is the sum of the weights of a vertex's edges. */
  census: Tally<'degrees'> | undefined;
  received: Float64Array | undefined;
}

export class PageRankMapper implements MapFunction<Request | null, Answer, unknown, Settings> {
  private graph?: Graph;
  private places?: Int32Array;
  private buffers?: { sent: Float64Array; sums: Float64Array; received: Float64Array };

  map(request: Request | null, { data, partition, params }: MapContext<unknown, Settings>): Answer {
    this.graph ??= partition.descriptor ? (data as Graph) : graphFromRows(data, partition.index, params);
    const { rows, vertices, sources, weights } = this.graph;
    if (!request) {
      const degrees = occurrences(sources, countNames(vertices), weights);
      return {
        size: { rows, edges: sources.length },
        census: { names: vertices, counts: { degrees } },
        received: undefined,
      };
    }

    const { names, shares } = request;
    const places = (this.places ??= placeNames(vertices, names));
    const { sent, sums, received } = (this.buffers ??= {
      sent: new Float64Array(places.length),
      sums: new Float64Array(places.length),
      received: new Float64Array(shares.length),
    });
    for (let i = 0; i < places.length; i++) sent[i] = shares[places[i]!]!;
    spread(this.graph, sent, sums.fill(0));
    for (let i = 0; i < places.length; i++) received[places[i]!] = sums[i]!;
    return { size: undefined, census: undefined, received };
  }
}

function spread({ sources, targets, weights }: Graph, sent: Float64Array, sums: Float64Array): void {
  if (weights) {
    for (let edge = 0; edge < sources.length; edge++) sums[targets[edge]!]! += weights[edge]! * sent[sources[edge]!]!;
  } else {
    for (let edge = 0; edge < sources.length; edge++) sums[targets[edge]!]! += sent[sources[edge]!]!;
  }
}
