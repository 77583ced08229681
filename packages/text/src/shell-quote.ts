/**
 * One word for a POSIX shell, fish or csh. A leading `~/` is left for the shell to expand. Within single quotes, fish still
 * reads a backslash and csh a `!`, so those go outside them, as a quote does.
 */
export function shellQuote(text: string): string {
  if (text.startsWith('~/')) return `~/${shellQuote(text.slice(2))}`;
  return `'${text.replace(/['\\!]/g, `'\\$&'`)}'`;
}
