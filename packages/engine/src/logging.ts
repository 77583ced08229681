import { pino } from 'pino';
import { CodedError } from '#api/errors.js';
import type { LogEvent } from '#api/report.js';
import type { Logger } from '#api/tokens.js';
import type { Fields } from '#api/values.js';
import { MAX_LINE_LENGTH, capLine } from './log-lines.js';

/** An entry that is too long keeps its level and its task, and its fields become a part of its message. */
function capEntry(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const { imru, imruTask, msg, ...fields } = JSON.parse(line) as Fields;
  const texts = [msg, Object.keys(fields).length > 0 && JSON.stringify(fields)].filter(Boolean);
  return `${JSON.stringify({ imru, imruTask, msg: capLine(texts.join(' ')) })}\n`;
}

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

export function createLogger(write: (line: string) => void): Logger {
  const level = process.env.IMRU_LOG_LEVEL || 'info';
  if (!LEVELS.includes(level)) {
    throw new CodedError('BAD_OPTION', `IMRU_LOG_LEVEL must be one of ${LEVELS.join(', ')}, not "${level}"`);
  }
  const destination = { write: (line: string) => write(capEntry(line)) };
  return pino({ level, base: undefined, timestamp: false, formatters: { level: (imru) => ({ imru }) } }, destination);
}

export function toLogEvent({ imru, imruTask, msg, ...fields }: Fields): LogEvent {
  const event: LogEvent = {
    type: 'log',
    level: imru as LogEvent['level'],
    message: typeof msg === 'string' ? msg : '',
  };
  if (imruTask !== undefined) event.task = imruTask as LogEvent['task'];
  if (Object.keys(fields).length > 0) event.fields = fields;
  return event;
}

/** A logger for job code that runs in the caller's process. */
export function createEventLogger(onEvent: (event: LogEvent) => void): Logger {
  return createLogger((line) => onEvent(toLogEvent(JSON.parse(line) as Fields)));
}
