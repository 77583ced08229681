type Look = readonly [sign: string, tone: 'info' | 'good' | 'warn' | 'bad' | 'quiet'];

/** Each status has a sign as well as a colour. */
const LOOKS: Record<string, Look> = {
  running: ['●', 'info'],
  succeeded: ['✓', 'good'],
  cached: ['↺', 'good'],
  failed: ['✕', 'bad'],
  lost: ['✕', 'bad'],
  unreadable: ['?', 'bad'],
  interrupted: ['!', 'warn'],
  blocked: ['⊘', 'warn'],
  cancelled: ['■', 'quiet'],
  stopped: ['■', 'quiet'],
};

export const lookOf = (status: string): Look => (Object.hasOwn(LOOKS, status) ? LOOKS[status]! : ['○', 'quiet']);

export function Status({ status }: { status: string }) {
  const [sign, tone] = lookOf(status);
  return (
    <span class={`status ${tone}`} data-sign={sign}>
      {status}
    </span>
  );
}
