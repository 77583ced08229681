import assert from 'node:assert/strict';
import { SPAN_BYTES, blankSpan, readSpan, viewOf } from '#engine/spans.js';
import { toTrace } from '#trace/replay.js';
import { summarizeTrace } from '#trace/summary.js';

/** A run's trace in memory, from hosts whose clocks disagree with the driver's and with each other. */
export class SpanLog {
  /** @type {import('#trace/records.js').Records} */
  #records = { notes: [], batches: [] };

  constructor(skewMs) {
    this.skewMs = skewMs;
  }

  get trace() {
    return toTrace(this.#records);
  }

  skewOf(host) {
    return this.skewMs * (Number(host.at(-1)) - 1.5);
  }

  openWriter() {
    const { end, drivers } = this.trace;
    const driver = drivers.length;
    return {
      startMs: end,
      note: (note) => this.#records.notes.push({ ...note, driver }),
      batch: (batch) => this.#records.batches.push({ ...batch, driver }),
    };
  }

  audit(clockMs) {
    const ends = new Map();
    for (const { driver, evaluator, spans } of this.#records.batches) {
      const key = `${driver}:${evaluator}`;
      for (let i = 0; i < spans.length / SPAN_BYTES; i++) {
        const { start, duration, count } = readSpan(viewOf(spans), i, blankSpan());
        assert(start >= (ends.get(key) ?? -Infinity) - 0.01, `two spans of e${evaluator} overlap`);
        if (count > 0) ends.set(key, start + duration * (1 - 1e-6));
      }
    }
    const { trace } = this;
    assert(trace.end <= clockMs + 1000, "a host's clock shows in the trace");
    for (const { from, to } of trace.recoveries) assert(from <= to, 'a recovery ends before it begins');
    assert.doesNotMatch(summarizeTrace(trace).sentence, /NaN|undefined|Infinity/);
  }
}
