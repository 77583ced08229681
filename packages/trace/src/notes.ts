import type { Recovery, Row, Trace } from './model.js';
import type { Note, Signed } from './records.js';

export interface Outline extends Pick<Trace, 'rows' | 'failures' | 'recoveries' | 'moves' | 'drivers'> {
  rowOf(id: { driver: number; evaluator?: number }): Row | undefined;
}

/** All of a trace but its spans. Rows are in order of their first note, so a row's index never changes. */
export function readNotes(notes: Signed<Note>[]): Outline {
  const rows = new Map<string, Row>();
  const recoveries = new Map<number, Recovery>();
  const keyOf = ({ driver, evaluator }: { driver: number; evaluator?: number }): string => `${driver}:${evaluator}`;
  const outline: Outline = {
    rows: [],
    failures: [],
    recoveries: [],
    moves: [],
    drivers: [],
    rowOf: (id) => rows.get(keyOf(id)),
  };
  const lose = (row: Row | undefined, at: number): void => {
    if (row?.fate === 'open') Object.assign(row, { fate: 'lost', to: at });
  };
  for (const note of notes) {
    const row = outline.rowOf(note);
    if (note.type === 'driver') {
      for (const earlier of rows.values()) lose(earlier, note.at);
      outline.drivers.push({ at: note.at, time: note.time });
    } else if (note.type === 'row') {
      if (row) row.tasks = note.tasks;
      else rows.set(keyOf(note), newRow(rows.size, note));
      for (const { from: evaluator, ...taken } of note.took ?? []) {
        const from = outline.rowOf({ driver: note.driver, evaluator });
        if (from && row) outline.moves.push({ ...taken, at: note.at, from, to: row });
      }
    } else if (note.type === 'closed') {
      if (row?.fate === 'open') row.fate = 'closed';
    } else if (note.type === 'failure') {
      outline.failures.push({ at: note.at, attempt: note.attempt, message: note.message, row });
      if (note.lost) lose(row, note.at);
    } else recoveries.set(note.attempt, { attempt: note.attempt, from: note.from, to: note.to });
  }
  return { ...outline, rows: [...rows.values()], recoveries: [...recoveries.values()] };
}

function newRow(index: number, note: Signed<Extract<Note, { type: 'row' }>>): Row {
  const { driver, evaluator, host, cores, tasks, at } = note;
  const times = { from: at, through: at, to: at, detailFrom: at };
  return { index, driver, evaluator, host, cores, tasks, ...times, fate: 'open', steps: new Float64Array(), spans: [] };
}
