import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { commandLine } from '#store/command-line.js';

/** What a report holds in place of a server. */
export interface Embedded {
  runId: string;
  madeAt: number;
  /** By the path that the server would be asked for. */
  views: Record<string, { data: unknown } | { error: string }>;
}

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#0072b2" d="M0 1h11v4H0z"/>' +
    '<path fill="#e69f00" d="M3 6h13v4H3z"/><path fill="#009e73" d="M1 11h8v4H1z"/></svg>',
);

const asset = (name: string): string => readFileSync(new URL(`assets/${name}`, import.meta.url), 'utf8');
const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The page as one file, and the policy that lets only its own script and style run. */
export function renderPage(home: string, embedded?: Embedded): { html: string; policy: string } {
  const [script, style] = [asset('page.js'), asset('page.css')];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    `connect-src ${embedded ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  // With no "<", no text of a user's can end the element or open a comment.
  const data = embedded && JSON.stringify(embedded).replaceAll('<', '\\u003c');
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="imru-command" content="${encodeURIComponent(commandLine([], home))}">
<title>imru</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="app"></div>
${data ? `<script type="application/json" id="embedded">${data}</script>` : ''}
<script>${script}</script>
</body>
</html>
`;
  return { html, policy };
}
