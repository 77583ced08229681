/** The anchor that GitHub gives a heading. */
export const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

export const headingLink = (heading) => `[\`${heading}\`](#${anchorOf(heading)})`;

/** Plain text, in which backticks alone are markup. */
export const escapeMarkdown = (text) =>
  text.replace(/`[^`]*`|[<*_[~\\]/g, (found) => (found.startsWith('`') ? found : `\\${found}`));
