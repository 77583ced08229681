// `stranger.js PUBLIC_KEY ADDRESS...` knocks at a run's ports without its secret key: in the clear, and with a key pair
// of its own. It prints how each handshake ended.
import { Dealer, Push, curveKeyPair } from 'zeromq';

const [curveServerKey, ...addresses] = process.argv.slice(2);
const { publicKey, secretKey } = curveKeyPair();
const WAYS = { clear: {}, 'own key': { curveServerKey, curvePublicKey: publicKey, curveSecretKey: secretKey } };
const ENDINGS = ['handshake', 'handshake:error:auth', 'handshake:error:protocol', 'handshake:error:other'];

function knock(address, way, Socket) {
  const socket = new Socket({ linger: 0, ...WAYS[way], ...(Socket === Dealer && { routingId: 'imru-control-0' }) });
  return new Promise((resolve) => {
    for (const ending of ENDINGS) socket.events.on(ending, () => resolve({ address, way, ending }));
    socket.connect(`tcp://${address}`);
    socket.send('stranger').catch(() => {});
  }).finally(() => socket.close());
}

const knocks = addresses.flatMap((address) =>
  Object.keys(WAYS).flatMap((way) => [Dealer, Push].map((Socket) => knock(address, way, Socket))),
);
console.log(JSON.stringify(await Promise.all(knocks)));
