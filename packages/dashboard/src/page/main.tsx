import './theme.css';
import './shell.css';
import { render } from 'preact';
import type { ComponentChildren } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { ComparePage } from './compare/compare-page.js';
import { formatTime } from './format.js';
import { RunListPage } from './list/run-list.js';
import { Notice } from './parts.js';
import { linkTo, useRoute } from './route.js';
import { embedded } from './source.js';
import { SubjectPage } from './subject-page.js';

function App() {
  const [page, ...segments] = useRoute();
  const [runId = embedded?.runId, tab, choice] = segments;
  const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]')!.href;
  return (
    <>
      <header class="masthead">
        <div class="toolbar">
          <span class="brand">
            <img src={icon} alt="" width={16} height={16} />
            imru
          </span>
          {embedded ? <a href={linkTo(embedded.runId)}>{embedded.runId}</a> : <a href="#/">All runs</a>}
          {embedded && <span class="muted push">A report, made {formatTime(embedded.madeAt)}</span>}
        </div>
      </header>
      <main class="stack">
        <Boundary key={`${page === 'compare'} ${runId}`}>
          {page === 'compare' ? (
            <ComparePage runIds={segments} />
          ) : runId ? (
            <SubjectPage runId={runId} tab={tab} choice={choice} />
          ) : (
            <RunListPage />
          )}
        </Boundary>
      </main>
    </>
  );
}

/** A damaged file can hold any JSON, and must not blank the page. */
function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((thrown) => console.error(thrown)) as [Error | undefined, unknown];
  if (!error) return children;
  return <Notice tone="bad">This cannot be shown ({error.message}). A file in the store may be damaged.</Notice>;
}

render(<App />, document.getElementById('app')!);
