import { useId, useRef, useState } from 'preact/hooks';
import { Notice } from './parts.js';

interface ActionProps {
  label: string;
  question: string;
  consequence: string;
  /** The labels of the two answers. */
  yes?: string;
  no: string;
  /** Without it, the dialog only says why nothing can be done. */
  act?: () => Promise<void>;
}

/** A button that asks before it acts. The harmless answer has the focus. */
export function Action({ label, question, consequence, yes, no, act }: ActionProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const confirm = (): void => {
    setState({ busy: true });
    act?.().then(
      () => (setState({}), dialog.current?.close()),
      ({ message }: Error) => setState({ error: message }),
    );
  };
  return (
    <>
      <button class="danger" onClick={() => (setState({ busy }), dialog.current!.showModal())}>
        {label}
      </button>
      <dialog ref={dialog} class="card" aria-labelledby={id}>
        <div class="stack">
          <h2 id={id}>{question}</h2>
          <p class="muted">{consequence}</p>
          {error && <Notice tone="bad">{error}</Notice>}
          <div class="toolbar">
            <button class="push" onClick={() => dialog.current!.close()}>
              {busy ? 'Close' : no}
            </button>
            {act && (
              <button class="danger" disabled={busy} onClick={confirm}>
                {busy ? 'Waiting…' : yes}
              </button>
            )}
          </div>
        </div>
      </dialog>
    </>
  );
}
