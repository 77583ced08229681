/** One word for a POSIX shell. A leading `~/` is left for the shell to expand. */
export function shellQuote(text: string): string {
  if (text.startsWith('~/')) return `~/${shellQuote(text.slice(2))}`;
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
