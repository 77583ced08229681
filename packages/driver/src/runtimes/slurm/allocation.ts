/** Whether `env` is that of a job. A login that `pam_slurm_adopt` has put into one has the job's id, and no more. */
export function isInAllocation(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.SLURM_JOB_ID && (env.SLURM_JOB_NODELIST || env.SLURM_JOB_CPUS_PER_NODE));
}

/** The names in a list of Slurm's, such as `login,rack[1-2]n[08-10,12]`. */
export function expandNodes(list: string): string[] {
  return (list.match(/(?:[^,[]|\[.*?\])+/g) ?? []).flatMap((pattern) => {
    const [, before, ranges, after] = /^(.*?)\[(.*?)\](.*)$/.exec(pattern) ?? [];
    if (ranges === undefined) return [pattern];
    return ranges.split(',').flatMap((range) => {
      const [first = '', last = first] = range.split('-');
      const numbers = Array.from({ length: Number(last) - Number(first) + 1 }, (_, i) => String(Number(first) + i));
      return numbers.flatMap((number) => expandNodes(`${before}${number.padStart(first.length, '0')}${after}`));
    });
  });
}

/**
 * The slots of each node of the allocation that `env` describes, in Slurm's order. There is one for each task, or for
 * each CPU when the allocation has a single task, which is then the driver.
 */
export function allocatedSlots(env: NodeJS.ProcessEnv): number[] {
  // Slurm writes 8, 8, 4 as `8(x2),4`.
  const groups = [...(env.SLURM_JOB_CPUS_PER_NODE ?? '1').matchAll(/(\d+)(?:\(x(\d+)\))?/g)];
  const cpus = groups.flatMap(([, each, nodes = 1]) => Array<number>(Number(nodes)).fill(Number(each)));
  const tasks = Number(env.SLURM_NTASKS);
  if (!(tasks > 1)) return cpus;
  const total = cpus.reduce((a, b) => a + b);
  let before = 0;
  const edge = (): number => Math.ceil((tasks * before) / total);
  return cpus.map((each) => {
    const first = edge();
    before += each;
    return Math.max(1, edge() - first);
  });
}
