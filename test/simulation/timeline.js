/** Simulated time: a binary heap of things to happen, the earliest first, and in order of scheduling on a tie. */
export class Timeline {
  now = 0;
  #heap = [];
  #scheduled = 0;

  after(delayMs, action) {
    const entry = { at: this.now + delayMs, order: this.#scheduled++, action };
    const heap = this.#heap;
    let i = heap.length;
    for (; i > 0 && precedes(entry, heap[(i - 1) >> 1]); i = (i - 1) >> 1) heap[i] = heap[(i - 1) >> 1];
    heap[i] = entry;
  }

  step() {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop();
    let i = 0;
    for (let child = 1; child < heap.length; i = child, child = 2 * i + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (precedes(last, heap[child])) break;
      heap[i] = heap[child];
    }
    if (heap.length > 0) heap[i] = last;
    this.now = first.at;
    first.action();
  }
}

function precedes(a, b) {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}
