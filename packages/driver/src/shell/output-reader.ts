import type { TaskId } from '#api/report.js';
import type { Fields } from '#api/values.js';
import { LOG_MARK } from '#engine/log-lines.js';
import { toLogEvent } from '#engine/logging.js';
import { adviceOnShortage } from '#engine/shortages.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { Note } from '#protocol/launch.js';
import type { UntimedEvent } from '#store/events.js';
import { parseRecord } from '#store/json.js';
import type { Loss } from '../core/loss.js';
import type { CoreEvent, Exit } from '../core/types.js';

const HEAP_EXHAUSTED = /^FATAL ERROR: .*(out of memory|Allocation failed)/;
const MAX_DETAIL_LENGTH = 300;

interface Reading {
  running?: TaskId;
  reason?: string;
  outOfMemory?: boolean;
  /** The most telling line that came from Node itself, rather than from the job. */
  detail?: string;
}

/** Makes sense of what evaluators write: log lines, notes for the driver, and the last words of a crash. */
export class OutputReader {
  private readonly readings = new Map<EvaluatorId, Reading>();

  constructor(
    private readonly emit: (event: UntimedEvent) => void,
    private readonly dispatch: (event: CoreEvent) => void,
  ) {}

  onLine(evaluator: EvaluatorId, stream: 'stdout' | 'stderr', line: string): void {
    const reading = this.readings.get(evaluator) ?? {};
    this.readings.set(evaluator, reading);
    // Native code may have left an unfinished line in front of one of ours.
    const at = stream === 'stderr' ? line.indexOf(LOG_MARK) : -1;
    const fields = at === -1 ? undefined : parseRecord<Fields>(line.slice(at));
    const text = fields ? line.slice(0, at) : line;
    if (text) {
      reading.outOfMemory ||= HEAP_EXHAUSTED.test(text);
      if (
        stream === 'stderr' &&
        (!/\w/.test(reading.detail ?? '') || /^\w*Error\b/.test(text) || adviceOnShortage(text))
      )
        reading.detail = text.slice(0, MAX_DETAIL_LENGTH);
      this.emit({ type: 'log', evaluator, task: reading.running, level: stream, message: text });
    }
    if (!fields) return;

    const note = fields as Note;
    if (note.imru === 'running') {
      reading.running = note.imruTask;
      this.dispatch({ type: 'running', evaluator, task: note.imruTask });
    } else if (note.imru === 'disposing') this.dispatch({ type: 'disposing', evaluator, underWay: note.underWay });
    else if (note.imru === 'exit') reading.reason = note.reason;
    else if (note.imru === 'out-of-memory') reading.outOfMemory = true;
    else this.emit({ ...toLogEvent(fields), evaluator });
  }

  onExit(evaluator: EvaluatorId, reason: string, loss: Loss = {}): void {
    const reading = this.readings.get(evaluator) ?? {};
    this.readings.delete(evaluator);
    const exit: Exit = reading.outOfMemory
      ? { reason: 'out of memory', outOfMemory: true }
      : { reason: reading.reason ?? reason, detail: reading.reason ? undefined : reading.detail };
    this.dispatch({ type: 'exit', evaluator, exit: { ...exit, ...loss } });
  }
}
