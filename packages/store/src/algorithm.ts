import type { RunFolder } from './run-folder.js';

/** The algorithms that there were before `run.json` named them. */
const UNRECORDED = ['kmeans', 'logistic', 'linear', 'pagerank', 'als'];

/** Which algorithm of imru/ml a stored run or sweep is of. It is undefined for a user's job. */
export function storedAlgorithm(folder: RunFolder): string | undefined {
  const { algorithm, job, module } = folder.readRecord();
  if (algorithm !== undefined) return algorithm ?? undefined;
  return isUnrecordedAlgorithm(job, module, () => folder.readBundle().code) ? job : undefined;
}

/** A user's job may have an algorithm's name and path, but its code lacks the schema of imru/ml's parameters. */
function isUnrecordedAlgorithm(job: string, module: string, readCode: () => string): boolean {
  const isPlaced = UNRECORDED.includes(job) && module.endsWith(`/packages/ml/dist/${job}/job.js`);
  return isPlaced && readCode().includes('vendor: "imru"');
}
