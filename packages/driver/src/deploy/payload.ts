import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { AgentBoot } from '#protocol/agent.js';
import { koffiAddons, localWorkerFiles } from '../runtimes/worker-files.js';

/** The files that a host needs, named by their content. */
export class Payload {
  private readonly hashes = new Map<string, string>();
  private readonly packed = new Map<string, string>();
  private readonly local = localWorkerFiles();
  private readonly agent = readFileSync(createRequire(import.meta.url).resolve('#worker/agent.cjs'), 'utf8');

  get worker(): string {
    return this.hashOf(this.local[0]);
  }

  /** ZeroMQ's addons for a kind of host, likeliest first: this machine's own, then the newest. */
  addons(os: string, arch: string): string[] {
    const folder = join(this.local[1], '../../../../..', os, arch, 'node');
    const builds = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('-Release')) : [];
    const abiOf = (name: string): number => Number(name.split('-')[1]);
    const paths = builds.sort((a, b) => abiOf(b) - abiOf(a)).map((name) => join(folder, name, 'addon.node'));
    const own = os === process.platform && arch === process.arch ? [this.local[1]] : [];
    return [...new Set([...own, ...paths])].map((path) => this.hashOf(path));
  }

  koffi(os: string, arch: string): string[] {
    return koffiAddons(os, arch).map((path) => this.hashOf(path));
  }

  /** A file that this payload has named, gzipped and in base64. */
  file(hash: string): string | undefined {
    const [path] = [...this.hashes].find(([, known]) => known === hash) ?? [];
    if (path && !this.packed.has(hash)) this.packed.set(hash, gzipSync(readFileSync(path)).toString('base64'));
    return this.packed.get(hash);
  }

  /** A script that runs the agent. It holds the run's keys, so it travels only over SSH or TLS. */
  agentScript(boot: AgentBoot): string {
    return `(function (IMRU_BOOT) {\n${this.agent}\n})(${JSON.stringify(boot)});`;
  }

  private hashOf(path: string): string {
    if (!this.hashes.has(path)) this.hashes.set(path, createHash('sha256').update(readFileSync(path)).digest('hex'));
    return this.hashes.get(path)!;
  }
}
