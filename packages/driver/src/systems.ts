import { badOption } from '#api/errors.js';

const ELSEWHERE = 'Saved models can be applied anywhere, with imru/predict';

/** Refuses a system on which evaluators cannot run. So that it gets its turn, no entry point may import ZeroMQ statically. */
export function refuseOtherSystems(): void {
  if (process.versions.bun) {
    throw badOption(
      `imru cannot run jobs on Bun, which crashes on loading ZeroMQ; use Node 20.19 or later. ${ELSEWHERE}`,
    );
  }
  if (process.platform === 'win32') {
    const fix = 'use Node on Linux, such as in WSL 2 or a container';
    throw badOption(`imru cannot run jobs on Windows, as it needs Unix sockets and signals; ${fix}. ${ELSEWHERE}`);
  }
}
