// Turns the mouse, touch and keys on an element into moves of the chart.
export interface Moves {
  /** `anchor` runs from 0 at the left to 1 at the right. */
  zoom(factor: number, anchor: number): void;
  /** By this share of the chart's width, to later times. */
  pan(widths: number): void;
  reset(): void;
  point(at: { x: number; y: number } | undefined): void;
  choose(at: { x: number; y: number }): void;
}

/** A press that moves less than this, in pixels, is a click. */
const CLICK_SLACK = 4;
const LINE_PIXELS = 16;

const KEYS: Record<string, (moves: Moves) => void> = {
  '+': (moves) => moves.zoom(2, 0.5),
  '=': (moves) => moves.zoom(2, 0.5),
  '-': (moves) => moves.zoom(0.5, 0.5),
  ArrowLeft: (moves) => moves.pan(-0.2),
  ArrowRight: (moves) => moves.pan(0.2),
  Home: (moves) => moves.pan(-1e15),
  End: (moves) => moves.pan(1e15),
  '0': (moves) => moves.reset(),
  Escape: (moves) => moves.point(undefined),
};

/** `moves` gives the latest. Returns what stops the listening. */
export function listen(element: HTMLElement, moves: () => Moves): () => void {
  const stop = new AbortController();
  const on = <Type extends keyof HTMLElementEventMap>(type: Type, handle: (event: HTMLElementEventMap[Type]) => void) =>
    element.addEventListener(type, handle, { signal: stop.signal, passive: false });
  const placeOf = ({ offsetX: x, offsetY: y }: MouseEvent) => ({ x, y });
  /** Where each pointer that is down was last. */
  const pressed = new Map<number, number>();
  let travelled = 0;

  on('pointerdown', (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    if (pressed.set(event.pointerId, event.offsetX).size === 1) travelled = 0;
  });
  on('pointermove', (event) => {
    const { pointerId, offsetX: x } = event;
    const before = pressed.get(pointerId);
    if (before === undefined) return moves().point(placeOf(event));
    pressed.set(pointerId, x);
    travelled += Math.abs(x - before);
    moves().point(undefined);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) return moves().pan((before - x) / element.clientWidth);
    const spread = (at: number): number => Math.max(20, Math.abs(at - other));
    moves().zoom(spread(x) / spread(before), other / element.clientWidth);
  });
  on('pointerup', (event) => {
    if (!pressed.delete(event.pointerId) || travelled >= CLICK_SLACK) return;
    moves().point(placeOf(event));
    moves().choose(placeOf(event));
  });
  on('pointercancel', ({ pointerId }) => pressed.delete(pointerId));
  // A finger leaves as soon as it is lifted, and what it tapped is still to be read.
  on('pointerleave', ({ pointerType }) => pointerType === 'touch' || moves().point(undefined));
  on('blur', () => moves().point(undefined));
  on('dblclick', ({ offsetX }) => moves().zoom(4, offsetX / element.clientWidth));
  on('wheel', (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    const [across, down] = [unit * event.deltaX, unit * event.deltaY];
    // A plain turn of the wheel scrolls the page. A touchpad's pinch comes with ctrlKey.
    if (event.ctrlKey || event.metaKey) {
      moves().zoom(2 ** Math.max(-1, Math.min(1, -down / 100)), event.offsetX / element.clientWidth);
    } else if (Math.abs(across) > Math.abs(down)) moves().pan(across / element.clientWidth);
    else return;
    event.preventDefault();
  });
  on('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    KEYS[event.key]!(moves());
  });
  return () => stop.abort();
}
