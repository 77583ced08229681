import type { ComponentChildren } from 'preact';
import type { Cell } from '#store/comparison.js';
import { formatNumber, formatValue } from './format.js';
import './parts.css';
import { imru } from './source.js';

type Items = (readonly [label: string, value: ComponentChildren])[];

export function Card(props: { title?: ComponentChildren; aside?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <section class="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          {props.aside}
        </header>
      )}
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function Notice({ tone, children }: { tone: 'info' | 'warn' | 'bad'; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </div>
  );
}

/** Stands in for a view that has not come, or says why it will not. */
export function Loading({ error }: { error?: string }) {
  return error ? <Notice tone="bad">{error}</Notice> : <p class="loading muted">Loading…</p>;
}

function List({ kind, items }: { kind: string; items: Items }) {
  const shown = items.filter(([, value]) => value !== undefined);
  return (
    <dl class={kind}>
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Headline figures, side by side. An undefined one is left out. */
export const Stats = ({ items }: { items: Items }) => <List kind="stats" items={items} />;

/** Names and values, one under another. An undefined one is left out. */
export const Facts = ({ items }: { items: Items }) => <List kind="facts" items={items} />;

/** An imru command, ready to paste, which one click selects. Give the words that follow `imru`. */
export const Command = ({ children }: { children: ComponentChildren }) => (
  <code class="command">
    {imru} {children}
  </code>
);

/** A number or a text in a table, which shows itself whole under the pointer. */
export const CellText = ({ value }: { value: Cell }) =>
  value !== undefined && <span title={String(value)}>{formatNumber(value)}</span>;

/** A name such as `validationBalancedAccuracy`, which may wrap between its words. */
export const Wrapping = ({ name }: { name: string }) =>
  name.split(/(?<=[a-z])(?=[A-Z])|(?<=[_.])/).flatMap((word, i) => (i > 0 ? [<wbr />, word] : word));

export function Values({ title, values, none }: { title: string; values: [string, unknown][]; none?: string }) {
  return (
    <Card title={title}>
      {values.length === 0 && <p class="muted">{none}</p>}
      <Facts items={values.map(([name, value]) => [name, <code>{formatValue(value)}</code>])} />
    </Card>
  );
}
