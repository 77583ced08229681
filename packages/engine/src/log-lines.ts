// Apart from the logger, since the agent reads these lines too, and pino would triple what every login sends.

/** Starts every line of the logger, which tells them from other text on the same pipe. */
export const LOG_MARK = '{"imru":';

/** In characters. */
export const MAX_LINE_LENGTH = 1024 * 1024;

/** `dropped` characters have been cut out of it already. */
export function capLine(text: string, dropped = 0): string {
  const more = text.length + dropped - MAX_LINE_LENGTH;
  return more > 0 ? `${text.slice(0, MAX_LINE_LENGTH)}… (${more} more characters)` : text;
}
