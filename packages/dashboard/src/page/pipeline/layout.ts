export interface Place {
  column: number;
  /** In heights of a step, from the top to its middle. */
  y: number;
}

export interface Layout {
  places: Map<string, Place>;
  /** Each has a place in every column from its start to its end. */
  edges: { from: string; to: string; route: Place[] }[];
  columns: number;
  height: number;
}

/** A step, or an edge passing through a column. */
interface Slot extends Place {
  size: number;
  before: Slot[];
}

const LANE = 0.3;

/** Puts each step to the right of all that it follows. Edges pass between steps, never behind one. */
export function layOut(steps: readonly { name: string; after: readonly string[] }[]): Layout {
  const columns: Slot[][] = [];
  const add = (column: number, size: number, before: Slot[]): Slot => {
    const slot = { column, y: 0, size, before };
    (columns[column] ??= []).push(slot);
    return slot;
  };
  const places = new Map<string, Slot>();
  /** By step: its own slot, and the lane that its edges share through the columns after it. */
  const trails = new Map<string, Slot[]>();
  const edges: Layout['edges'] = [];
  for (const { name, after } of steps) {
    const parents = after.filter((parent) => places.has(parent));
    const column = Math.max(0, ...parents.map((parent) => places.get(parent)!.column + 1));
    const slot = add(column, 1, []);
    for (const parent of parents) {
      const trail = trails.get(parent)!;
      while (trail.at(-1)!.column < column - 1) trail.push(add(trail.at(-1)!.column + 1, LANE, [trail.at(-1)!]));
      const route = trail.filter((place) => place.column < column);
      slot.before.push(route.at(-1)!);
      edges.push({ from: parent, to: name, route: [...route, slot] });
    }
    places.set(name, slot);
    trails.set(name, [slot]);
  }

  const heightOf = (slots: Slot[]): number => slots.reduce((sum, { size }) => sum + size, 0);
  const height = Math.max(0, ...columns.map(heightOf));
  // Ordering a column by where its edges come from keeps crossings few.
  const pull = ({ before }: Slot): number => before.reduce((sum, { y }) => sum + y / before.length, 0);
  for (const slots of columns) {
    let top = (height - heightOf(slots)) / 2;
    for (const slot of slots.sort((a, b) => pull(a) - pull(b))) {
      slot.y = top + slot.size / 2;
      top += slot.size;
    }
  }
  return { places, edges, columns: columns.length, height };
}
