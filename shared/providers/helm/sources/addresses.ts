import { BlockList, isIP } from 'node:net';
import { hostOf } from '../../http/proxy.ts';

function blockList(family: 'ipv4' | 'ipv6', subnets: string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network = '', prefix] = subnet.split('/');
    list.addSubnet(network, Number(prefix), family);
  }
  return list;
}

const specialV4 = blockList('ipv4', [
  '0.0.0.0/8', // this network
  '10.0.0.0/8', // private
  '100.64.0.0/10', // carrier-grade NAT, which EKS also uses for pods
  '127.0.0.0/8', // loopback
  '169.254.0.0/16', // link-local, with the metadata services
  '172.16.0.0/12', // private
  '192.0.0.0/24', // protocol assignments
  '192.0.2.0/24', // documentation
  '192.88.99.0/24', // 6to4 relays
  '192.168.0.0/16', // private
  '198.18.0.0/15', // benchmarks
  '198.51.100.0/24', // documentation
  '203.0.113.0/24', // documentation
  '224.0.0.0/3', // multicast, reserved and broadcast
]);

/** Loopback, link-local, unique local, multicast, IPv4-mapped and NAT64 addresses all lie outside this range. */
const globalUnicast = blockList('ipv6', ['2000::/3']);

const specialV6 = blockList('ipv6', [
  '2001::/23', // protocol assignments, with Teredo
  '2001:db8::/32', // documentation
  '2002::/16', // 6to4, which wraps any IPv4 address
  '3fff::/20', // documentation
]);

/** Whether an IP address is on the public internet. Text that is no address in its usual spelling is not. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !specialV4.check(address, 'ipv4');
  if (isIP(address) !== 6 || address.includes('%')) return false;
  return globalUnicast.check(address, 'ipv6') && !specialV6.check(address, 'ipv6');
}

/**
 * Why a URL that no entry covers may not be fetched, as far as the URL itself tells. `URL` has already turned spellings
 * such as 0x7f.1 into the usual one. A host name is judged by its addresses, on connecting.
 */
export function refusalOf(url: URL): string | undefined {
  if (url.protocol !== 'https:') return 'does not use TLS';
  const host = hostOf(url);
  return isIP(host) && !isPublicAddress(host) ? notPublic : undefined;
}

export const notPublic = 'is not a public address';
