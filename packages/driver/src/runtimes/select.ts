import { badOption } from '#api/errors.js';
import { flagOf } from '#text';
import { REMOTE_FLAGS } from '../deploy/remote-options.js';
import { refuseOtherSystems } from '../systems.js';
import { local } from './local.js';
import { KINDS, RUNTIME_FLAGS } from './registry.js';
import type { RuntimeOptions } from './registry.js';
import type { Runtime } from './runtime.js';

type Name = keyof RuntimeOptions;

const CHOICES: Name[] = ['runtime', ...KINDS.flatMap(({ chosenBy }) => chosenBy)];

/** It refuses settings that contradict each other, or that the chosen runtime would ignore. */
export function selectRuntime(options: RuntimeOptions): Runtime {
  refuseOtherSystems();
  const [choice, other] = CHOICES.filter((name) => options[name] !== undefined && options[name] !== false);
  if (other) throw badOption(`${choice} and ${other} both say where to run; give one of them`);
  const kind = KINDS.find(({ chosenBy }) => choice && chosenBy.includes(choice));
  const given = (Object.keys(RUNTIME_FLAGS) as Name[]).filter(
    (name) => options[name] !== undefined && (name === choice || !CHOICES.includes(name)),
  );
  for (const name of given) {
    const takers = KINDS.filter(({ flags }) => name in flags || name in REMOTE_FLAGS);
    if (kind && takers.includes(kind)) continue;
    const flags = takers.flatMap(({ chosenBy }) => chosenBy.map(flagOf)).join(' or ');
    const fix = choice === 'runtime' ? `; pass it to ${takers.map(({ factory }) => factory).join(' or ')}` : '';
    throw badOption(`${name} applies only with ${flags}${fix}`);
  }
  const runtime =
    options.runtime ?? kind?.create(Object.fromEntries(given.map((name) => [name, options[name]]))) ?? local();
  runtime.validate?.();
  return runtime;
}
