package main

import (
	"fmt"
	"net/url"
	"strings"
)

// peerFlags name running ledgers without authentication. The benchmark leaves its own ledgers in them.
type peerFlags struct {
	Blnk           peerAddress `placeholder:"URL" help:"Also measure this Blnk."`
	BlnkQueued     bool        `help:"Measure payments through its queue too. Its workers must be running."`
	Formance       peerAddress `placeholder:"URL" help:"Also measure this Formance Ledger."`
	FormanceFewest bool        `help:"Measure it with its fewest features too. It must run with --experimental-features."`
}

// peers returns those that have moved the money when they answer.
func (f peerFlags) peers() (peers []peer) {
	if f.Blnk != "" {
		peers = append(peers, peer{name: "Blnk", address: string(f.Blnk), dialect: new(blnk)})
	}
	if f.Formance != "" {
		peers = append(peers, peer{name: "Formance", address: string(f.Formance), dialect: &formance{features: "{}"}})
	}
	if f.FormanceFewest {
		peers = append(peers, peer{name: "Formance, fewest features", address: string(f.Formance), dialect: &formance{features: formanceFewestFeatures}})
	}
	return peers
}

func (f peerFlags) queuedPeers() []peer {
	if !f.BlnkQueued {
		return nil
	}
	return []peer{{name: "Blnk, queued", address: string(f.Blnk), dialect: &blnk{queued: true}, queued: true}}
}

// peerAddress is a host and port, written as a URL.
type peerAddress string

func (a *peerAddress) UnmarshalText(text []byte) error {
	u, err := url.Parse(string(text))
	if err != nil || u.Port() == "" || strings.TrimSuffix(string(text), "/") != "http://"+u.Host {
		return fmt.Errorf("%q is not of the form http://HOST:PORT", text)
	}
	*a = peerAddress(u.Host)
	return nil
}
