import { BlockList, isIPv4, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";

const RESERVED = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"],
  ...["192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24"],
  ...["224.0.0.0/3", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"],
  // Azure serves its virtual machines' own settings from this public address.
  "168.63.129.16/32",
];
/** The rest of IPv6 is local, multicast, unassigned, or IPv4 in disguise. */
const GLOBAL_IPV6 = ["2000::/3"];

/** Whether an IP address is on the open internet: not reserved, and not on a network that this machine is part of. */
export function isPublicAddress(address: string): boolean {
  const family = isIPv4(address) ? "ipv4" : "ipv6";
  if (family === "ipv6" && !(isIPv6(address) && listOf(GLOBAL_IPV6).check(address, family))) return false;
  // A home network's IPv6 addresses are global ones, so only the interfaces can tell that they are local.
  const attached = Object.values(networkInterfaces()).flatMap((each = []) => each.flatMap(({ cidr }) => cidr ?? []));
  return !listOf([...RESERVED, ...attached]).check(address, family);
}

function listOf(subnets: readonly string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network = "", bits] = subnet.split("/");
    list.addSubnet(network, Number(bits), isIPv4(network) ? "ipv4" : "ipv6");
  }
  return list;
}
