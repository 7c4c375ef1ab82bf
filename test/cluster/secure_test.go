package cluster_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/test/rig"
)

func TestNATSWithCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	options := new(server.Options)
	credentials := demandCredentials(t, options)
	cert, key := demandTLS(t, options)
	in := rig.Install(t, rig.Postgres)
	in.NATSURL = startNATS(t, options).ClientURL()
	tenant, secure := in.NewTenant(t), []string{"--nats-ca", cert, "--nats-cert", cert, "--nats-key", key}

	refused := join(t, in, tenant, secure...)
	refused.shop.Must(rig.Sale("without credentials", 1000))
	refused.AwaitLog(t, "events are not reaching NATS")
	require.Nil(t, rig.Read[api.Readiness](refused.shop, "/readyz").RelayLag)

	admitted := join(t, in, tenant, append(secure, "--nats-credentials", credentials)...)
	admitted.shop.Must(rig.Sale("with credentials", 1000))
	admitted.check(in.NATSURL, nats.UserCredentials(credentials), nats.RootCAs(cert), nats.ClientCert(cert, key))
}

// startNATS runs a server with JetStream on a free port, until the test ends.
func startNATS(t *testing.T, options *server.Options) *server.Server {
	t.Helper()
	options.Host, options.Port = "127.0.0.1", server.RANDOM_PORT
	options.JetStream, options.StoreDir, options.NoSigs = true, t.TempDir(), true
	s, err := server.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(rig.Patience))
	return s
}

// demandTLS returns the files of a self-signed certificate, which serves as authority, server and client.
func demandTLS(t *testing.T, options *server.Options) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	certFile = writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))
	keyFile = writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))

	options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: certFile, KeyFile: keyFile, CaFile: certFile, Verify: true})
	require.NoError(t, err)
	options.TLSTimeout, options.AuthTimeout = rig.Patience.Seconds(), rig.Patience.Seconds()
	return certFile, keyFile
}

// demandCredentials returns the credentials file of the one user that the server will admit.
func demandCredentials(t *testing.T, options *server.Options) string {
	operator, operatorID := newIdentity(t, nkeys.PrefixByteOperator)
	accounts := new(server.MemAccResolver)
	addAccount := func(limits jwt.JetStreamLimits) (nkeys.KeyPair, string) {
		account, id := newIdentity(t, nkeys.PrefixByteAccount)
		claims := jwt.NewAccountClaims(id)
		claims.Limits.JetStreamLimits = limits
		token, err := claims.Encode(operator)
		require.NoError(t, err)
		require.NoError(t, accounts.Store(id, token))
		return account, id
	}
	options.TrustedOperators, options.AccountResolver = []*jwt.OperatorClaims{jwt.NewOperatorClaims(operatorID)}, accounts
	_, options.SystemAccount = addAccount(jwt.JetStreamLimits{})
	account, _ := addAccount(jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit})

	user, userID := newIdentity(t, nkeys.PrefixByteUser)
	token, err := jwt.NewUserClaims(userID).Encode(account)
	require.NoError(t, err)
	seed, err := user.Seed()
	require.NoError(t, err)
	credentials, err := jwt.FormatUserConfig(token, seed)
	require.NoError(t, err)
	return writeFile(t, credentials)
}

func newIdentity(t *testing.T, kind nkeys.PrefixByte) (keys nkeys.KeyPair, id string) {
	keys, err := nkeys.CreatePair(kind)
	require.NoError(t, err)
	id, err = keys.PublicKey()
	require.NoError(t, err)
	return keys, id
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}
