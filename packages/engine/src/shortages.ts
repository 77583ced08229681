/** What the system has run out of, by the words of its errors, in Node's spelling and in C's. */
const SHORTAGES: [RegExp, advice: string][] = [
  [
    /\bEMFILE\b|Too many open files(?! in system)/,
    'too few file descriptors are allowed: raise `ulimit -n` (imru needs about 40, and 6 for each evaluator)',
  ],
  [/\bENFILE\b|Too many open files in system/, 'the system has run out of file descriptors: close other programs'],
  [/\b(spawn|fork)\b.*\bEAGAIN\b/, 'no more processes may start: raise `ulimit -u`, or lower --evaluators'],
  [/\bENOMEM\b|Array buffer allocation failed/, 'the system has run out of memory: use more hosts or less data'],
];

/** Undefined unless the text tells of a shortage, for which no other advice would be true. */
export function adviceOnShortage(text: string): string | undefined {
  return SHORTAGES.find(([words]) => words.test(text))?.[1];
}
