/** In `imru doctor`, up to this many other hosts try each host. All of them would take quadratic time. */
export const DOCTOR_PROBERS = 15;

/** Up to `count` of the hosts that follow `host`, round the ring. */
export function othersOf<Host>(hosts: readonly Host[], host: Host, count: number): Host[] {
  const at = hosts.indexOf(host);
  return [...hosts.slice(at + 1), ...hosts.slice(0, at)].slice(0, count);
}
