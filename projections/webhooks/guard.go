package webhooks

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// maxAddresses bounds how many of a name's addresses are tried.
	maxAddresses = 4
)

// ErrAddressRefused means that a host has no address that webhooks may call.
var ErrAddressRefused = errors.New("the address is not public, and --webhook-allow does not name it")

// Guard dials only public addresses, and those that are allowed. It dials
// the very address that it judged, so a name cannot change its meaning in between.
type Guard struct {
	Allow    []netip.Prefix
	Resolver interface {
		LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	}
	Dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	}
}

// DialContext connects to the first of a host's permitted addresses that answers.
func (g Guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	err = ErrAddressRefused
	for _, ip := range addresses[:min(len(addresses), maxAddresses)] {
		var conn net.Conn
		if conn, err = g.dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (g Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := g.Resolver.LookupNetIP(ctx, "ip", host)
	return slices.DeleteFunc(addresses, func(ip netip.Addr) bool { return !g.permits(ip) }), err
}

func (g Guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return g.Dialer.DialContext(ctx, network, address)
}

func (g Guard) permits(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	public := ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || globalIPv6.Contains(ip)) && !within(special, ip)
	return public || within(g.Allow, ip)
}

func within(ranges []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(ip) })
}

// globalIPv6 leaves out NAT64 and the other forms that stand for an IPv4 address.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// special holds what passes for public, and is not.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // this network
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host services
	netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved
	netip.MustParsePrefix("2001::/23"),        // protocol assignments, among them Teredo
	netip.MustParsePrefix("2002::/16"),        // 6to4
}
