/** As many runs as a plot has looks for. The page and its server both hold to it. */
export const MAX_COMPARED = 32;
