package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"berth.dev/berth/integration/internal/program"
)

// Mirror serves kubeadm and the kubelet with their checksums, laid out like dl.k8s.io.
type Mirror struct {
	// URL is on [TestAddress], and has no path. The programs are at /release/vX.Y.Z/bin/linux/ARCH/NAME.
	URL string

	// corrupt has the paths of the programs that do not match their checksums.
	corrupt sync.Map
}

// StartMirror serves the default version and Suite.Versions until the test ends.
func StartMirror(t testing.TB) *Mirror {
	t.Helper()
	mirror, mux := &Mirror{}, http.NewServeMux()
	served := map[string]string{}
	for _, version := range append([]string{program.KubernetesVersion}, suite.Versions...) {
		dir, err := program.Kubernetes(t.Context(), version)
		Must(t, err)
		for _, name := range []string{"kubeadm", "kubelet"} {
			served[releasePath(version, name)] = filepath.Join(dir, name)
		}
	}
	for path, file := range served {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { mirror.serveProgram(w, r, file) })
		mux.HandleFunc("GET "+path+".sha256", func(w http.ResponseWriter, _ *http.Request) { serveChecksum(w, file) })
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", TestAddress+":0")
	Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	t.Cleanup(func() {
		// Close alone would wait for a download by a host that has been killed or cut off.
		server.CloseClientConnections()
		server.Close()
	})
	mirror.URL = server.URL
	return mirror
}

// Corrupt sets whether a version's kubelet is served with other bytes than its checksum is of.
func (m *Mirror) Corrupt(version string, on bool) {
	if path := releasePath(version, "kubelet"); on {
		m.corrupt.Store(path, true)
	} else {
		m.corrupt.Delete(path)
	}
}

func releasePath(version, name string) string {
	return fmt.Sprintf("/release/v%s/bin/linux/%s/%s", strings.TrimPrefix(version, "v"), runtime.GOARCH, name)
}

func (m *Mirror) serveProgram(w http.ResponseWriter, r *http.Request, file string) {
	if _, corrupt := m.corrupt.Load(r.URL.Path); corrupt {
		_, _ = io.WriteString(w, "This is not the program that was released.\n")
		return
	}
	http.ServeFile(w, r, file)
}

// serveChecksum writes the digest alone, as the official files have it.
func serveChecksum(w http.ResponseWriter, file string) {
	hash := sha256.New()
	content, err := os.Open(file)
	if err == nil {
		defer func() { _ = content.Close() }()
		_, err = io.Copy(hash, content)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = fmt.Fprintf(w, "%x", hash.Sum(nil))
}
