/** Tells a simulation as lines of text, without its ticks and heartbeats. */
export class Trace {
  constructor(timeline, print) {
    this.line = (text) => print(`${timeline.now.toFixed(1).padStart(9)}  ${text}`);
  }

  event(event, driver) {
    if (event.type === 'tick' || event.type === 'running' || event.message?.type === 'beat') return;
    this.line(
      event.message ? `e${event.from} → ${driver} ${describe(event.message)}` : `${driver} hears ${describe(event)}`,
    );
  }

  command(command, driver) {
    if (command.type === 'send') this.line(`${driver} → e${command.to} ${describe(command.message)}`);
    else if (command.type === 'emit') this.line(`${driver} logs ${describe(command.event)}`);
    else this.line(`${driver} does ${describe(command)}`);
  }

  fleetCommand(command) {
    if (command.type !== 'deliver') this.line(`fleet does ${describe(command)}`);
  }
}

const BULKY = new Set(['routes', 'peers', 'faults', 'job', 'counts', 'stack', 'metrics', 'pid', 'durationMs']);

function describe({ type, ...fields }) {
  const brief = (key, value) =>
    BULKY.has(key) || value?.type === 'Buffer' || ArrayBuffer.isView(value) ? undefined : value;
  return `${type} ${JSON.stringify(fields, brief).slice(1, -1).replaceAll('"', '').replaceAll(',', ' ')}`;
}
