import { pino } from 'pino';
import { CodedError } from '#api/errors.js';
import type { LogEvent } from '#api/report.js';
import type { Logger } from '#api/tokens.js';
import type { Fields } from '#api/values.js';

/** Starts every line of the logger, which tells them from other text on the same pipe. */
export const LOG_MARK = '{"imru":';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

export function createLogger(write: (line: string) => void): Logger {
  const level = process.env.IMRU_LOG_LEVEL || 'info';
  if (!LEVELS.includes(level)) {
    throw new CodedError('BAD_OPTION', `IMRU_LOG_LEVEL must be one of ${LEVELS.join(', ')}, not "${level}"`);
  }
  return pino({ level, base: undefined, timestamp: false, formatters: { level: (imru) => ({ imru }) } }, { write });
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
