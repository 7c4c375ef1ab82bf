package operating_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

// certify writes a new certificate for 127.0.0.1 and its key, and returns a configuration that trusts only that one.
func certify(t *testing.T, certFile, keyFile string) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	encoded, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	require.NoError(t, os.WriteFile(certFile, encoded, 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	require.True(t, roots.AppendCertsFromPEM(encoded))
	return &tls.Config{RootCAs: roots}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	in := rig.Private(t)
	certFile, keyFile := filepath.Join(in.Dir, "cert.pem"), filepath.Join(in.Dir, "key.pem")
	first := certify(t, certFile, keyFile)
	assert.Contains(t, in.Fail(t, "serve", "--listen", "127.0.0.1:0", "--tls-cert", certFile), "--tls-cert and --tls-key must be used together")
	assert.Contains(t, in.Fail(t, "serve", "--listen", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", certFile), "--tls-cert and --tls-key: ")

	node := in.Start(t, "--tls-cert", certFile, "--tls-key", keyFile, "--sandbox")
	url, key := "https://"+node.Addr, node.ReadData(t, "demo.key")
	handshake := func(config *tls.Config) error {
		conn, err := (&tls.Dialer{Config: config}).DialContext(t.Context(), "tcp", node.Addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	rig.Await(t, "the welcome", func() bool { return strings.Contains(node.Stdout(), "curl "+url+"/v1/payments") })

	t.Run("old versions are refused", func(t *testing.T) {
		require.NoError(t, handshake(&tls.Config{RootCAs: first.RootCAs, MaxVersion: tls.VersionTLS12}))
		require.ErrorContains(t, handshake(&tls.Config{RootCAs: first.RootCAs, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}), "protocol version")
	})

	t.Run("the demo sandbox's webhooks arrive", func(t *testing.T) {
		browser := &http.Client{Transport: bearer{&http.Transport{TLSClientConfig: first}, key}}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/payments",
			strings.NewReader(`{"amount": 1000, "currency": "USD", "processor": "sandbox", "payment_method": "webhook"}`))
		require.NoError(t, err)
		request.Header.Set("Idempotency-Key", "order")
		response, err := browser.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		rig.Await(t, "the webhook", func() bool {
			return strings.Contains(fetch(t, browser, url+"/v1/events"), "processor_webhook.received")
		})
	})

	t.Run("the program's own clients check the certificate", func(t *testing.T) {
		assert.Contains(t, in.Fail(t, "audit", "export", "--url", url, "--api-key", key), "certificate")
		if runtime.GOOS == "darwin" {
			return // only the keychain can vouch for a certificate there
		}
		in := rig.Installation{Dir: in.Dir, Env: []string{"SSL_CERT_FILE=" + certFile}}
		assert.Contains(t, in.Run(t, "audit", "export", "--url", url, "--api-key", key), "tenant.created")
		file := filepath.Join(in.Dir, "settlement.csv")
		require.NoError(t, os.WriteFile(file, []byte("id,type,date,reference,currency,gross,fee\ntxn_1,payment,2020-01-05,ch_1,USD,10.00,0.59\n"), 0o600))
		in.Run(t, "reconcile", file, "--processor", "external", "--dry-run", "--url", url, "--api-key", key)
	})

	t.Run("a renewed certificate is served, and half of one is not", func(t *testing.T) {
		renewed := certify(t, certFile, keyFile+".new")
		rig.Await(t, "the node to read the files", func() bool {
			require.NoError(t, handshake(first))
			return strings.Contains(node.Stderr(), "keeping the earlier certificate")
		})
		require.NoError(t, os.Rename(keyFile+".new", keyFile))
		rig.Await(t, "the renewed certificate", func() bool { return handshake(renewed) == nil })
	})
	node.Stop(t)
}

// bearer sends an API key.
type bearer struct {
	http.RoundTripper
	key string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.key)
	return b.RoundTripper.RoundTrip(request)
}
