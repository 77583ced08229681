// Programs that use imru as a library, and must outlive whatever a run does. The first argument picks one.
import childProcess from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { openFleet, run } from 'imru/driver';
import { runInProcess } from 'imru/testing';

const chatter = new URL('chatter.js', import.meta.url);
const small = { evaluators: 1, spares: 0 };
const codeOf = (running) =>
  running.then(
    ({ status }) => status,
    ({ code }) => code,
  );
const reject = () => Promise.reject(new Error('no ears'));

const programs = {
  async terminate(delayMs) {
    const thread = new Worker(new URL(import.meta.url), { workerData: 'endless' });
    const [pids] = await once(thread, 'message');
    await setTimeout(Number(delayMs));
    await thread.terminate();
    console.log(JSON.stringify(pids));
    await once(process.stdin.resume(), 'end');
    return 'survived';
  },
  endless() {
    const onEvent = (event) => event.type === 'attempt' && parentPort.postMessage(event.placement.map((it) => it.pid));
    return run(chatter, { ...small, params: { rounds: 1e9 }, onEvent });
  },
  async rejections(planning) {
    const { default: job } = await import(chatter);
    // oxlint-disable-next-line typescript/no-misused-promises
    const inProcess = runInProcess(job, { params: { rounds: 3 }, onEvent: reject });
    return [await codeOf(inProcess), await codeOf(run(planning, { onEvent: reject }))].join();
  },
  async 'one-signal'() {
    const controller = new AbortController();
    const runs = Array.from({ length: 12 }, () => codeOf(run(chatter, { ...small, signal: controller.signal })));
    controller.abort();
    return [...new Set(await Promise.all(runs))].join();
  },
  'killed-esbuild'(times) {
    const { spawn } = childProcess;
    childProcess.spawn = (command, ...rest) => {
      const child = spawn(command, ...rest);
      if (command.endsWith('esbuild') && times-- > 0) child.kill('SIGKILL');
      return child;
    };
    return codeOf(run(chatter, small));
  },
  async 'lost-directory'(job) {
    const home = process.cwd();
    mkdirSync('doomed');
    process.chdir('doomed');
    const fleet = await openFleet({ ...small, home });
    rmSync(process.cwd(), { recursive: true });
    const { status, counts } = await fleet.run(job, { fault: 'kill:task=0,at=map' });
    await fleet.close();
    return `${status} in ${counts.attempts} attempts`;
  },
};

const [name, argument] = isMainThread ? process.argv.slice(2) : [workerData];
console.log(await programs[name](argument));
