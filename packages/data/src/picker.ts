import type { Binding, RowSink } from './sink.js';

/** Counts a part's rows as they come, and knows which of them are wanted. */
export class Picker {
  private readonly wanted: Float64Array;
  private next = 0;
  private position: number;

  constructor(positions: Float64Array, { firstRow, rows }: { firstRow: number; rows: number }) {
    this.wanted = positions.filter((position) => position >= firstRow && position < firstRow + rows);
    this.position = firstRow;
  }

  get count(): number {
    return this.wanted.length;
  }

  /** Counts a row, and says whether it is wanted. */
  takes(): boolean {
    if (this.passes()) return false;
    this.position++;
    this.next++;
    return true;
  }

  /** Counts a row only if it is not wanted. */
  passes(): boolean {
    if (this.next < this.wanted.length && this.wanted[this.next] === this.position) return false;
    this.position++;
    return true;
  }

  /** Counts some rows, and gives the places of the wanted ones among them. */
  among(rows: number): number[] {
    const places: number[] = [];
    while (this.wanted[this.next]! < this.position + rows) places.push(this.wanted[this.next++]! - this.position);
    this.position += rows;
    return places;
  }
}

/** Lets only the wanted rows through to `sink`. */
export function picking(sink: RowSink, picker: Picker): RowSink {
  const { numeric, dated, row, dropMissing } = sink;
  return {
    numeric,
    dated,
    row,
    dropMissing,
    passes: () => picker.passes(),
    cell: sink.cell.bind(sink),
    keep: () => picker.takes() && sink.keep(),
    drop: () => picker.takes() && sink.drop(),
    add: (cells, binding, where) => picker.takes() && sink.add(cells, binding, where),
    addColumns(columns: readonly ArrayLike<unknown>[], binding: Binding, where: (row: number) => string): void {
      const places = picker.among(columns[0]!.length);
      sink.addColumns(
        columns.map((column) => cellsAt(column, places)),
        binding,
        (i) => where(places[i]!),
      );
    },
  };
}

function cellsAt(column: ArrayLike<unknown>, places: readonly number[]): ArrayLike<unknown> {
  if (!(column instanceof Float64Array)) return places.map((place) => column[place]);
  const cells = new Float64Array(places.length);
  for (let i = 0; i < cells.length; i++) cells[i] = column[places[i]!]!;
  return cells;
}
