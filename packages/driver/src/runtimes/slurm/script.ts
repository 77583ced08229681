import { randomBytes } from 'node:crypto';
import { AgentExit, OLDEST_NODE } from '#protocol/agent.js';
import { shellQuote } from '#store/shell-quote.js';

/** It runs before the agent's code is even parsed, which an old Node could not do. */
const NODE_CHECK =
  `var v = process.versions.node.split("."); ` +
  `if ((v[0] - ${OLDEST_NODE[0]} || v[1] - ${OLDEST_NODE[1]}) < 0) process.exit(${AgentExit.oldNode});`;

/** A shell script that feeds the agent to Node. The driver's own Node is preferred, as its bits are known to match. */
export function jobScript(agent: string, remoteNode: string | undefined): string {
  const end = `END_${randomBytes(8).toString('hex')}`;
  const choice =
    remoteNode === undefined
      ? `n=${shellQuote(process.execPath)}; [ -x "$n" ] || n=node`
      : `n=${shellQuote(remoteNode)}`;
  // Node quotes the line of a script that fails, and the agent's holds the keys.
  const guarded = `try { eval(${JSON.stringify(agent)}); } catch (e) { console.error(e.message); process.exit(1); }`;
  return `#!/bin/sh\n${choice}\nexec "$n" - <<'${end}'\n${NODE_CHECK}\n${guarded}\n${end}\n`;
}
