const FENCED = /^(?:<!-- not run: (.+) -->\n+)?```(\w*)\n([^]*?)^```$/gm;

/** A page's code blocks. `skipped` is the reason in a comment `<!-- not run: REASON -->` above one. */
export function blocksOf(page: string) {
  return [...page.matchAll(FENCED)].map(([, skipped, language, text]) => ({ skipped, language, text }));
}

export const proseOf = (page: string) => page.replace(FENCED, '');
