package kubetest

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Inside is the API server of the tenant "demo". It asks for a client certificate, and its one
// key pair is also its CA and its admin's credential.
type Inside struct {
	*httptest.Server

	// NextCA, in PEM, leads the kubeconfig's CAs, as during a rotation.
	NextCA []byte

	t *testing.T
}

// Routes maps a pattern of http.ServeMux to a function whose result is the answer: a string as it
// is, an http.Handler by calling it, an error as a Status, and anything else as JSON. The functions
// run one at a time.
type Routes map[string]func(*http.Request) any

// NewInside starts the server. Close it before reading what the routes have recorded.
func NewInside(t *testing.T, routes Routes) *Inside {
	t.Helper()
	var mutex sync.Mutex
	mux := http.NewServeMux()
	for pattern, route := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			mutex.Lock()
			defer mutex.Unlock()
			w.Header().Set("Content-Type", "application/json")
			switch answer := route(r).(type) {
			case string:
				_, _ = io.WriteString(w, answer)
			case http.Handler:
				answer.ServeHTTP(w, r)
			case error:
				reply(w, nil, answer)
			default:
				reply(w, answer, nil)
			}
		})
	}
	server := httptest.NewUnstartedServer(mux)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return &Inside{Server: server, t: t}
}

// Authority returns the tenant's CA in PEM.
func (i *Inside) Authority() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw})
}

// Kubeconfig returns the admin's. It also holds a plugin, a file and a proxy that do not exist, so
// a command that took more than the address and the keys would fail.
func (i *Inside) Kubeconfig() []byte {
	i.t.Helper()
	key, err := keyutil.MarshalPrivateKeyToPEM(i.TLS.Certificates[0].PrivateKey)
	if err != nil {
		i.t.Fatal(err)
	}
	encode := base64.StdEncoding.EncodeToString
	return fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: admin
clusters: [{name: admin, cluster: {server: %q, certificate-authority-data: %s, proxy-url: "absent://"}}]
users: [{name: admin, user: {client-certificate-data: %s, client-key-data: %s, tokenFile: absent, exec: {command: ./absent}}}]
contexts: [{name: admin, context: {cluster: admin, user: admin}}]
`, i.URL, encode(slices.Concat(i.NextCA, i.Authority())), encode(i.Authority()), encode(key))
}

// Secret returns the kubeconfig Secret that the status of a Ready tenant names.
func (i *Inside) Secret() client.Object {
	return Object("v1", "Secret", "name: demo-kubeconfig, namespace: team",
		fmt.Sprintf("data: {value: %q}", base64.StdEncoding.EncodeToString(i.Kubeconfig())))
}
