import { isDeepStrictEqual } from 'node:util';
import type { Choice, Dimension, Range } from '#store/workflow/records.js';

/** A dimension, as a map from [0, 1) to its values, on which a uniform draw is uniform in its own scale. */
export interface Axis {
  name: string;
  /** How many values it has. */
  size: number;
  /** False when its values have no order. */
  ordered: boolean;
  at(position: number): Choice;
  positionOf(value: Choice): number;
  /** For an axis of finite size. */
  nth(index: number): Choice;
}

export type Point = Record<string, Choice>;

export function axesOf(space: Record<string, Dimension>): Axis[] {
  return Object.entries(space).map(([name, dimension]) => {
    if ('values' in dimension) return listAxis(name, dimension.values, false);
    return dimension.steps === undefined ? rangeAxis(name, dimension) : listAxis(name, stepsOf(dimension), true);
  });
}

export function pointAt(axes: readonly Axis[], positions: readonly number[]): Point {
  return Object.fromEntries(axes.map((axis, i) => [axis.name, axis.at(positions[i]!)]));
}

/** Every suggestion asks for the key of every earlier trial. */
const keys = new WeakMap<Point, string>();

/** Equal for equal points. */
export function keyOf(axes: readonly Axis[], point: Point): string {
  const key = keys.get(point) ?? JSON.stringify(axes.map(({ name }) => point[name]));
  keys.set(point, key);
  return key;
}

export function gridSize(axes: readonly Axis[]): number {
  return axes.reduce((size, axis) => size * axis.size, 1);
}

/** The last axis changes fastest. */
export function gridPoint(axes: readonly Axis[], index: number): Point {
  const digit = (i: number): number => Math.floor(index / gridSize(axes.slice(i + 1))) % axes[i]!.size;
  return Object.fromEntries(axes.map((axis, i) => [axis.name, axis.nth(digit(i))]));
}

function listAxis(name: string, values: readonly Choice[], ordered: boolean): Axis {
  const size = values.length;
  return {
    name,
    size,
    ordered,
    at: (position) => values[Math.min(size - 1, Math.floor(position * size))]!,
    positionOf: (value) => (values.findIndex((it) => it === value || isDeepStrictEqual(it, value)) + 0.5) / size,
    nth: (index) => values[index]!,
  };
}

function scaleOf({ scale }: Range, low: number, high: number) {
  const [warp, unwarp] = scale === 'log' ? [Math.log, Math.exp] : [Number, Number];
  const [from, to] = [warp(low), warp(high)];
  return {
    at: (position: number): number => unwarp(from * (1 - position) + to * position),
    positionOf: (value: Choice): number => (to === from ? 0.5 : (warp(value as number) - from) / (to - from)),
  };
}

function rangeAxis(name: string, range: Range): Axis {
  const { min, max } = range;
  const int = range.type === 'int';
  // Each whole number gets all the reals that round to it, so the ends are as likely as their neighbours.
  const { at, positionOf } = int ? scaleOf(range, min - 0.5, max + 0.5) : scaleOf(range, min, max);
  const settle = (value: number): number => Math.min(max, Math.max(min, int ? Math.round(value) + 0 : value));
  return {
    name,
    size: int || min === max ? max - min + 1 : Infinity,
    ordered: true,
    at: (position) => settle(at(position)),
    positionOf,
    nth: (index) => min + index,
  };
}

function stepsOf(range: Range): number[] {
  const { min, max, type, scale, steps = 2 } = range;
  const { at } = scaleOf(range, min, max);
  // So that a grid has 0.001 and 0, rather than 0.0010000000000000002 and 1e-17.
  const noise = scale === 'log' ? 0 : (max - min) * 1e-12;
  const tidy = (value: number): number => (Math.abs(value) < noise ? 0 : Number(value.toPrecision(13)));
  const inner = Array.from({ length: steps - 2 }, (_, i) => tidy(at((i + 1) / (steps - 1))));
  return [...new Set([min, ...(type === 'int' ? inner.map(Math.round) : inner), max])];
}
