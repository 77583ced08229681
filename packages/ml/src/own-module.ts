/** A CommonJS bundle has no `import.meta`. It cannot run a job, but one that only calls `loadModel` must still load. */
export function ownModule(url: string | undefined): string {
  return url ?? 'file:///imru/ml/bundled-as-CommonJS';
}
