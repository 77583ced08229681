import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { badOption } from '#api/errors.js';

export interface SshHost {
  /** As `ssh` takes it: a name, an alias from its configuration, or `user@host`. */
  host: string;
  /** How many evaluators it should run. Default: its cores. */
  slots?: number;
  /** The address at which the other hosts reach it. By default, all of its addresses are tried. */
  address?: string;
}

/** A host that is named twice, as in a scheduler's node file, has a slot for each mention. */
export function normalizeHosts(hosts: readonly (string | SshHost)[]): SshHost[] {
  if (!Array.isArray(hosts) || hosts.length === 0) throw badOption('name at least one host');
  const merged = new Map<string, SshHost>();
  for (const given of hosts as (string | SshHost)[]) {
    const entry = typeof given === 'string' ? parseHost(given) : given;
    checkHost(entry);
    const earlier = merged.get(entry.host);
    merged.set(
      entry.host,
      earlier ? { ...earlier, ...entry, slots: (earlier.slots ?? 1) + (entry.slots ?? 1) } : entry,
    );
  }
  return [...merged.values()];
}

function checkHost({ host, slots, address }: SshHost): void {
  // ssh would take a leading "-" for an option, and may hand the name to a shell through ProxyCommand.
  if (typeof host !== 'string' || !/^(\w[\w.@-]*@)?[\w:][\w.:%-]*$/.test(host)) {
    throw badOption(
      `${JSON.stringify(host)} is no host name; use letters, digits, ".", "_" and "-", and do not start with "-"`,
    );
  }
  if (host.includes(':') && !isIP(host.replace(/^.*@|%.*$/g, ''))) {
    throw badOption(`host "${host}": write slots as "HOST slots=N", and set a port in your SSH configuration`);
  }
  if (slots !== undefined && !(Number.isInteger(slots) && slots > 0))
    throw badOption(`host ${host}: slots must be a whole number above 0`);
  if (address !== undefined && !/^[\w:][\w.:-]*$/.test(address))
    throw badOption(`host ${host}: "${address}" is no address`);
}

/** `HOST [slots=N] [address=IP]` */
function parseHost(text: string): SshHost {
  const [host = '', ...settings] = text
    .trim()
    .replace(/\s*=\s*/g, '=')
    .split(/\s+/);
  const entry: SshHost = { host };
  for (const setting of settings) {
    const [key = '', value = ''] = setting.split('=');
    if (key.toLowerCase() === 'slots') entry.slots = Number(value);
    else if (key.toLowerCase() === 'address') entry.address = value;
    else throw badOption(`cannot read "${setting}" after ${host}; write HOST [slots=N] [address=IP]`);
  }
  return entry;
}

export function readHostfile(path: string): SshHost[] {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    throw badOption(`cannot read the host file ${path}: ${(error as Error).message}`);
  }
  const hosts = text.split(/\r\n?|\n/).flatMap((line, i) => {
    const entry = line.replace(/#.*/, '').trim();
    try {
      return entry ? normalizeHosts([entry]) : [];
    } catch (error) {
      throw badOption(`${path}, line ${i + 1}: ${(error as Error).message}`);
    }
  });
  if (hosts.length === 0) throw badOption(`${path} names no host; write one a line, as HOST [slots=N]`);
  return hosts;
}
