import { matcherOf } from './matching.js';
import type { Searchable } from './matching.js';
import { useQuery } from './route.js';

/** The rows that the page's filter finds. */
export function useFiltered<Row>(rows: Row[], describe: (row: Row) => Searchable): Row[] {
  const [text] = useQuery('filter');
  const matches = matcherOf(text);
  return text ? rows.filter((row) => matches(describe(row))) : rows;
}

/** The box in which it is typed. */
export function Filter({ label }: { label: string }) {
  const [text, setText] = useQuery('filter');
  return (
    <input
      type="search"
      class="filter"
      aria-label={label}
      placeholder="Filter: text, rate=0.1, loss<2"
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}
