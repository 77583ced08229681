// Follows the README and the tutorials as a reader would, block by block, in a project that has installed the package.
//   - A block whose first line is a comment with a file's name is saved as that file.
//   - An `sh` block is run. What it starts with & goes on until the page ends.
//   - A `text` block has lines that the last `sh` block must have printed, in which … stands for anything.
//   - `<!-- not run: REASON -->` above a block skips it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { blocksOf } from '../docs/markdown.js';
import { root, scratch } from '../functional/harness.js';
import { createProject, env, pack } from './project.js';

const PAGES = ['README.md', 'docs/tutorial-model.md', 'docs/tutorial-job.md'];
const LEAVES_THIS_MACHINE = /--host|--slurm|--kubernetes|s3:\/\//;
const FILE_NAME = /^(?:\/\/|#) ([\w-]+\.\w+)\n/;

const base = mkdtempSync(join(tmpdir(), 'imru-docs-'));
let tarball;

beforeAll(async () => {
  tarball = await pack(base);
});

afterAll(() => rmSync(base, { recursive: true, force: true }));

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Gives all that `script` printed. That goes to a file, since a server in the background would hold a pipe open. */
async function runScript(script, cwd) {
  expect(script, 'mark it <!-- not run: needs a cluster -->').not.toMatch(LEAVES_THIS_MACHINE);
  const log = join(scratch(), 'output');
  const output = openSync(log, 'a');
  const options = { cwd, env, detached: true, stdio: ['ignore', output, output] };
  const shell = spawn('bash', ['-e', '-o', 'pipefail', '-c', script], options);
  closeSync(output);
  onTestFinished(() => killGroup(shell.pid));
  const [code] = await once(shell, 'exit');
  const printed = readFileSync(log, 'utf8');
  expect(code, `${script}\n${printed}`).toBe(0);
  return printed;
}

function killGroup(pid) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** Matches output that has these lines in this order, perhaps among others. */
function patternOf(text) {
  const lines = text.trim().split('\n');
  const escaped = lines.map((line) => line.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(escaped.map((line) => line.replaceAll('…', '.*').replace(/ +/g, ' +')).join('[^]*?'));
}

test.each(PAGES)('%s works as it is written', async (page) => {
  const project = join(scratch(), 'project');
  await createProject(project, [tarball]);
  // Another program may be listening on the page's port.
  const markdown = readFileSync(join(root, page), 'utf8').replace(/\b8080\b/g, await freePort());
  let printed;
  for (const { language, text } of blocksOf(markdown).filter(({ skipped }) => !skipped)) {
    const file = FILE_NAME.exec(text)?.[1];
    if (file) writeFileSync(join(project, file), text);
    else if (language === 'sh') printed = await runScript(text, project);
    else if (language === 'text') expect(printed).toMatch(patternOf(text));
    else expect.fail(`this block is neither a named file, commands nor their output:\n${text}`);
  }
  expect(printed).toBeDefined();
});
