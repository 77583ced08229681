import { spawn } from 'node:child_process';
import { Host, stdoutOf, watch } from './host.js';

/** Hosts on one bridge. It lives on a host of its own, and has no route, no DNS and no link to the real machine. */
export class Network {
  hosts = [];
  #added = 0;

  static async create() {
    const network = new Network();
    network.hub = await Host.boot('hub');
    await network.#ip('link add name lan up type bridge');
    return network;
  }

  /** Boots a host, with `eth0` on the bridge and its name known to all. */
  async add(name, visible) {
    const number = ++this.#added;
    const host = await Host.boot(name, visible);
    this.hosts.push(host);
    await this.plug(host, `10.77.${number >> 8}.${number & 255}`, number);
    const known = this.hosts.filter(({ address }) => address);
    const names = ['127.0.0.1 localhost', ...known.map(({ address, name }) => `${address} ${name}`)];
    for (const each of known) each.write('/etc/hosts', `${names.join('\n')}\n`);
    return host;
  }

  /** Puts a host on the bridge. One that was booted elsewhere outlives this network. */
  async plug(host, address, number = ++this.#added) {
    host.address = address;
    host.port = `port${number}`;
    // Low indexes are left free, for a test to put a useless interface ahead of the real one.
    await this.#ip(
      `link add name ${host.port} index ${100 + number} type veth peer name eth0 index 100 netns ${host.pid}`,
      `link set dev ${host.port} master lan up`,
    );
    await host.sh(
      `ip link set dev eth0 addrgenmode none; ip address add ${host.address}/16 dev eth0; ip link set eth0 up`,
    );
  }

  /** The link goes first, so that nobody hears a FIN. */
  async powerOff(host) {
    await this.#ip(`link set dev ${host.port} down`);
    this.hosts = this.hosts.filter((other) => other !== host);
    await host.halt();
  }

  /** Adds nftables rules, such as `ip saddr 10.77.0.2 drop`, to what arrives at a host. */
  async filter(host, ...rules) {
    const input = `table inet rig { chain input { type filter hook input priority 0\n${rules.join('\n')}\n}\n}\n`;
    await host.run(['nft', '-f', '-'], { input });
  }

  /** Silently drops everything between two hosts. */
  async cut(one, other) {
    await Promise.all([
      this.filter(one, `ip saddr ${other.address} drop`),
      this.filter(other, `ip saddr ${one.address} drop`),
    ]);
  }

  /** Limits a host's link in each direction to a rate of tc's, such as `1gbit`. */
  async shape(host, rate) {
    const limit = (device) => `tc qdisc replace dev ${device} root tbf rate ${rate} burst 256kb latency 50ms`;
    await Promise.all([host.sh(limit('eth0')), this.hub.sh(limit(host.port))]);
  }

  /** The bytes that a host's link has carried so far. */
  traffic(host) {
    const counters = /eth0:(.*)/.exec(host.read('/proc/1/net/dev'))[1].trim().split(/\s+/);
    return { received: Number(counters[0]), sent: Number(counters[8]) };
  }

  async close() {
    await Promise.all([this.hub, ...this.hosts].map((host) => host.halt()));
  }

  /** In the hub's network, but with the real machine's process numbers, which name the other end of a link. */
  #ip(...commands) {
    const args = ['--target', String(this.hub.pid), '--net', 'ip', '-batch', '-'];
    const started = watch(spawn('nsenter', args, { env: this.hub.env }));
    started.child.stdin.end(`${commands.join('\n')}\n`);
    return stdoutOf(started);
  }
}
