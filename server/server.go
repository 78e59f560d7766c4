// Package server is the operator's HTTP interface.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/giantswarm/microerror"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"berth.dev/berth/pkg/project"
)

const timeout = 10 * time.Second

// Handler serves /healthz, /readyz and /version to anyone, and each page of metrics, by its path, to readers.
// /readyz fails for as long as ready does.
func Handler(metrics map[string]prometheus.Gatherer, readers *Readers, ready func() error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	for path, gatherer := range metrics {
		mux.Handle("GET "+path, readers.Only(promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{})))
	}
	mux.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(project.Build()) // It fails only if the client has gone.
	})
	return mux
}

// Serve answers on address until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return microerror.Mask(fmt.Errorf("--listen: %w", err))
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: timeout}
	return microerror.Mask((&manager.Server{Server: server, Listener: listener, ShutdownTimeout: new(timeout)}).Start(ctx))
}
