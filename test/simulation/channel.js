/** One direction of one connection: it delays, keeps the order, and loses only what is on its way when it breaks. */
export class Channel {
  #queue = [];
  #moving = false;

  constructor(world) {
    this.world = world;
  }

  get inFlight() {
    return this.#queue.length;
  }

  send(deliver) {
    this.#queue.push({ due: this.world.timeline.now + this.world.chaos.latencyMs(), deliver });
    if (!this.#moving) this.#move();
  }

  /** Loses the newest messages, from none to all. */
  loseTail() {
    this.#queue.length = this.world.dice.whole(0, this.#queue.length);
  }

  /** Holds back what is on its way. */
  stall(delayMs) {
    for (const message of this.#queue) message.due += delayMs;
  }

  #move() {
    const { timeline } = this.world;
    const [head] = this.#queue;
    this.#moving = head !== undefined;
    if (!head) return;
    const { due } = head;
    timeline.after(Math.max(0, due - timeline.now), () => {
      if (this.#queue[0] === head && head.due === due) this.#queue.shift().deliver();
      this.#move();
    });
  }
}
