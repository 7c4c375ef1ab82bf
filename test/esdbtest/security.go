package esdbtest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// certificate is self-signed, for loopback. File holds it as PEM for clients to trust.
type certificate struct {
	pair tls.Certificate
	file string
}

func newCertificate(t testing.TB) *certificate {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)

	file := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	return &certificate{pair: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, file: file}
}

// transport is plain text for a nil certificate.
func (c *certificate) transport() credentials.TransportCredentials {
	if c == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewServerTLSFromCert(&c.pair)
}

// authenticate admits everyone if there is no user.
func authenticate(ctx context.Context, user *url.Userinfo) error {
	if user == nil {
		return nil
	}
	password, _ := user.Password()
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	switch got := metadata.ValueFromIncomingContext(ctx, "authorization"); {
	case len(got) == 0:
		return exception(ctx, codes.PermissionDenied, "access-denied")
	case !slices.Contains(got, want):
		return status.Error(codes.Unauthenticated, "wrong user or password")
	}
	return nil
}
