import './table.css';
import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { sortBy } from '#store/comparison.js';
import type { Cell } from '#store/comparison.js';
import { formatNumber } from './format.js';
import { Wrapping } from './parts.js';
import { useQuery } from './route.js';
import { useKeptScroll } from './use-scroll.js';

export interface Column<Row> {
  title: string;
  /** What it sorts by. Rows without one come last. */
  value: (row: Row) => Cell;
  /** Default: the value. */
  cell?: (row: Row) => ComponentChildren;
  numeric?: boolean;
  /** Shown above the title, such as "metric". */
  kind?: string;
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
  /** Its order, its length and its scroll survive Back and a reload. A page has one such table at most. */
  remember?: boolean;
  /** Where Enter or a click on a row leads. */
  linkOf?: (row: Row) => string | undefined;
  /** What Space does on a row. */
  onSpace?: (row: Row) => void;
  /** The key of the row that is pointed at, here or in a plot. */
  active?: string;
  onActive?: (key?: string) => void;
}

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };

/** A sortable table. Its rows are one stop for Tab, within which the arrow keys move. */
export function Table<Row>(props: TableProps<Row>) {
  const { label, columns, rows, pageSize = 100, remember = false } = props;
  const [order, setOrder] = useOrder(props);
  const [length, setLength] = useChoice('rows', remember);
  const limit = Math.max(pageSize, Number(length) || 0);
  const box = useRef<HTMLDivElement>(null);
  useKeptScroll(box, remember);
  return (
    <div class="table" ref={box}>
      <table aria-label={label}>
        <Head columns={columns} order={order} onOrder={setOrder} />
        <Body {...props} rows={sortBy(rows, columns[order.column]!.value, order.descending).slice(0, limit)} />
      </table>
      {rows.length > limit && (
        <p class="toolbar more">
          <span class="muted">
            {formatNumber(limit)} of {formatNumber(rows.length)}
          </span>
          <button onClick={() => setLength(String(2 * limit))}>Show more</button>
        </p>
      )}
    </div>
  );
}

function useChoice(name: string, remember: boolean): [string, (value: string) => void] {
  const [own, kept] = [useState(''), useQuery(name)];
  return remember ? kept : own;
}

/** A column is known by its name, since columns come and go as runs do. */
function useOrder<Row>({
  columns,
  order = { column: 0 },
  remember = false,
}: TableProps<Row>): [Order, (order: Order) => void] {
  const [chosen, choose] = useChoice('sort', remember);
  const names = columns.map(({ kind, title }) => (kind ? `${kind}.${title}` : title));
  const [, name, direction] = /^(.*)\.(up|down)$/s.exec(chosen) ?? [];
  const column = names.indexOf(name!);
  return [
    column === -1 ? order : { column, descending: direction === 'down' },
    (next) => choose(`${names[next.column]}.${next.descending ? 'down' : 'up'}`),
  ];
}

function Head<Row>({
  columns,
  order,
  onOrder,
}: {
  columns: Column<Row>[];
  order: Order;
  onOrder: (order: Order) => void;
}) {
  const direction = order.descending ? 'descending' : 'ascending';
  return (
    <thead>
      <tr>
        {columns.map(({ title, numeric, kind }, column) => {
          const chosen = column === order.column;
          return (
            <th
              key={column}
              scope="col"
              class={numeric ? 'number' : ''}
              data-kind={kind}
              aria-sort={chosen ? direction : undefined}
            >
              <button onClick={() => onOrder({ column, descending: chosen && !order.descending })}>
                <Wrapping name={title} />
              </button>
            </th>
          );
        })}
      </tr>
    </thead>
  );
}

function Body<Row>({ columns, rows, keyOf, linkOf, onSpace, active, onActive }: TableProps<Row>) {
  const [focused, setFocused] = useState<string>();
  const stop = rows.find((row) => keyOf(row) === focused) ?? rows[0];
  const open = (row: Row): void => {
    const link = linkOf?.(row);
    if (link) location.hash = link;
  };
  const onKey = (event: KeyboardEvent, row: Row, index: number): void => {
    if (event.key === 'Enter') open(row);
    if (event.key === ' ' && onSpace && event.target === event.currentTarget) {
      event.preventDefault();
      onSpace(row);
    }
    const move = MOVES[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const siblings = (event.currentTarget as HTMLElement).parentElement!.children;
    (siblings[Math.max(0, Math.min(rows.length - 1, index + move))] as HTMLElement).focus();
  };
  const onClick = (event: MouseEvent, row: Row): void => {
    if (!(event.target as Element).closest('a, label') && getSelection()?.type !== 'Range') open(row);
  };
  return (
    <tbody onMouseLeave={() => onActive?.()} onFocusOut={() => onActive?.()}>
      {rows.map((row, index) => (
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
