export { list, quote } from '#cells';

/** What bytes that are not UTF-8 decode to. */
export const UNDECODED = '\ufffd';
