import './theme.css';
import { render } from 'preact';
import { useRoute } from './route.js';
import { Timeline } from './timeline/timeline.js';

function App() {
  const [runId] = useRoute();
  return <main class="stack">{runId && <Timeline runId={runId} live />}</main>;
}

render(<App />, document.getElementById('app')!);
