import './table.css';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from './format.js';

type Value = string | number | undefined;

export interface Column<Row> {
  title: string;
  /** What it sorts by. Rows without one come last. */
  value: (row: Row) => Value;
  /** Default: the value. */
  cell?: (row: Row) => ComponentChildren;
  numeric?: boolean;
}

export interface Order {
  column: number;
  descending?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
  order?: Order;
  pageSize?: number;
  /** Where Enter or a click on a row leads. */
  linkOf?: (row: Row) => string | undefined;
  /** The key of the row that is pointed at, here or in a plot. */
  active?: string;
  onActive?: (key?: string) => void;
}

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
const { compare } = new Intl.Collator(undefined, { numeric: true });

/** A sortable table. Its rows are one stop for Tab, within which the arrow keys move. */
export function Table<Row>(props: TableProps<Row>) {
  const { label, columns, rows, keyOf, pageSize = 100, linkOf, active, onActive } = props;
  const [order, setOrder] = useState(props.order ?? { column: 0 });
  const [limit, setLimit] = useState(pageSize);
  const [focused, setFocused] = useState<string>();
  const shown = sorted(rows, columns[order.column]!, order.descending).slice(0, limit);
  const stop = shown.find((row) => keyOf(row) === focused) ?? shown[0];

  const open = (row: Row): void => {
    const link = linkOf?.(row);
    if (link) location.hash = link;
  };
  const onKey = (event: KeyboardEvent, row: Row, index: number): void => {
    if (event.key === 'Enter') open(row);
    const move = MOVES[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const siblings = (event.currentTarget as HTMLElement).parentElement!.children;
    (siblings[Math.max(0, Math.min(shown.length - 1, index + move))] as HTMLElement).focus();
  };
  const onClick = (event: MouseEvent, row: Row): void => {
    if (!(event.target as Element).closest('a') && getSelection()?.isCollapsed) open(row);
  };

  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, numeric }, column) => {
              const chosen = column === order.column;
              const direction = order.descending ? 'descending' : 'ascending';
              return (
                <th key={column} scope="col" class={numeric ? 'number' : ''} aria-sort={chosen ? direction : undefined}>
                  <button onClick={() => setOrder({ column, descending: chosen && !order.descending })}>{title}</button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody onMouseLeave={() => onActive?.()} onFocusOut={() => onActive?.()}>
          {shown.map((row, index) => (
            <tr
              key={keyOf(row)}
              class={[linkOf?.(row) && 'linked', keyOf(row) === active && 'active'].filter(Boolean).join(' ')}
              tabIndex={row === stop ? 0 : -1}
              onFocusIn={() => (setFocused(keyOf(row)), onActive?.(keyOf(row)))}
              onMouseEnter={() => onActive?.(keyOf(row))}
              onKeyDown={(event) => onKey(event, row, index)}
              onClick={(event) => onClick(event, row)}
            >
              {columns.map(({ value, cell = value, numeric }, column) => (
                <td key={column} class={numeric ? 'number' : ''}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <p class="toolbar more">
          <span class="muted">
            {formatNumber(limit)} of {formatNumber(rows.length)}
          </span>
          <button onClick={() => setLimit(2 * limit)}>Show more</button>
        </p>
      )}
    </div>
  );
}

/** A row's own link. The keyboard reaches it through its row. */
export function RowLink({ href, children }: { href: string; children: ComponentChildren }) {
  return (
    <a href={href} tabIndex={-1}>
      {children}
    </a>
  );
}

function sorted<Row>(rows: Row[], { value }: Column<Row>, descending = false): Row[] {
  const order = (a: Value, b: Value): number => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    const ascending = typeof a === 'number' && typeof b === 'number' ? a - b : compare(String(a), String(b));
    return descending ? -ascending : ascending;
  };
  return rows.toSorted((a, b) => order(value(a), value(b)));
}
