import { shellQuote } from '#text';
import type { ProcessId } from '#protocol/launch.js';
import { BOOTSTRAP } from '../../deploy/call-in/bootstrap.js';

/** A shell script that starts one agent. The driver's own Node is preferred, as its bits are known to match. */
export function jobScript(id: ProcessId, ticket: string, remoteNode: string | undefined): string {
  const choice =
    remoteNode === undefined
      ? `n=${shellQuote(process.execPath)}; [ -x "$n" ] || n=node`
      : `n=${shellQuote(remoteNode)}`;
  return `#!/bin/sh\n${choice}\nexec "$n" -e ${shellQuote(BOOTSTRAP)} ${id} <<'END'\n${ticket}\nEND\n`;
}
