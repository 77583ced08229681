import { AGENT_MARK, AgentExit, OLDEST_NODE } from '#protocol/agent.js';

/** Where the driver listens for agents, and the key, in hex, that both ends must hold. */
export interface Ticket {
  hosts: string[];
  port: number;
  key: string;
}

/** With this one cipher, neither end can be satisfied by a certificate, and each connection has keys of its own. */
export const TLS_OPTIONS = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', maxVersion: 'TLSv1.2' } as const;

const CONNECT_MS = 8000;
/** A new pod may be refused until its NetworkPolicy or its mesh's proxy is in place. */
const REDIAL_MS = 500;
/** A driver that is busy answers late. */
const ANSWER_MS = 300_000;

/**
 * A program for `node -e BOOTSTRAP ID [FILE]`, which reads a ticket from the file or from standard input. It dials all
 * of the driver's addresses, and runs the agent that the first to answer sends. It is in the oldest JavaScript, so
 * that any Node can find itself too old.
 */
export const BOOTSTRAP = `
var p = process, v = p.versions.node.split("."), link, text = "", sockets = [], until = Date.now() + ${CONNECT_MS};
if ((v[0] - ${OLDEST_NODE[0]} || v[1] - ${OLDEST_NODE[1]}) < 0) p.exit(${AgentExit.oldNode});
var ticket = JSON.parse(require("fs").readFileSync(p.argv[2] || 0, "utf8")), left = ticket.hosts.length;
ticket.hosts.forEach(function dial(host) {
  if (link) return fail();
  var s = require("tls").connect(Object.assign(${JSON.stringify(TLS_OPTIONS)}, {
    host: host, port: ticket.port, timeout: ${CONNECT_MS}, checkServerIdentity: function () {},
    pskCallback: function () { return { psk: Buffer.from(ticket.key, "hex"), identity: "imru" }; }
  }));
  s.on("connect", function () { s.setTimeout(${ANSWER_MS}).setNoDelay().setKeepAlive(true, 30000); });
  s.on("timeout", s.destroy).on("error", function () {}).on("close", function () {
    if (link || Date.now() > until) fail(); else setTimeout(dial, ${REDIAL_MS}, host);
  });
  sockets.push(s);
  s.on("secureConnect", function () {
    link = s.setEncoding("utf8").on("data", read);
    sockets.forEach(function (other) { if (other !== s) other.destroy(); });
    var host = p.env.SLURMD_NODENAME || require("os").hostname();
    s.write("${AGENT_MARK}" + JSON.stringify({ type: "node", version: p.versions.node, os: p.platform, arch: p.arch, id: +p.argv[1], host: host }) + "\\n");
  });
});
function fail() {
  if (--left > 0) return;
  console.error(link ? "the driver does not expect it" : "it cannot reach the driver (port " + ticket.port + " at " + ticket.hosts.join(", ") + ")");
  p.exit(link ? 1 : ${AgentExit.noDriver});
}
function read(data) {
  text += data;
  if (data.indexOf("\\n") < 0) return;
  link.setTimeout(0).off("data", read);
  left = Infinity;
  global.IMRU_LINK = link;
  // Node would quote the line that fails, and the agent's holds the keys.
  try { (0, eval)(JSON.parse(text)); } catch (e) { console.error(e.message); p.exit(1); }
}`.replace(/\s*\/\/.*|\n */g, '');
