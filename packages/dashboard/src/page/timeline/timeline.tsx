import { Empty } from '../parts.js';

export function Timeline(_props: { runId: string; live: boolean }) {
  return <Empty title="This run has no trace" />;
}
