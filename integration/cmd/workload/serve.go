package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"time"
)

const (
	certFile     = "/tls/tls.crt"
	keyFile      = "/tls/tls.key"
	drainTimeout = 5 * time.Second
)

// serve runs until ctx ends, and then finishes the requests that it has begun.
func serve(ctx context.Context) error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	greet := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, hostname) }
	servers := []*http.Server{{Addr: ":8080", Handler: http.HandlerFunc(greet)}}
	switch pair, err := tls.LoadX509KeyPair(certFile, keyFile); {
	case err == nil:
		// The webhook listens first, so that a probe of the plain port vouches for both.
		config := &tls.Config{Certificates: []tls.Certificate{pair}}
		servers = append([]*http.Server{{Addr: ":8443", Handler: webhook(hostname), TLSConfig: config}}, servers...)
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("load %s and %s: %w", certFile, keyFile, err)
	}

	failed := make(chan error, len(servers))
	for _, server := range servers {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", server.Addr)
		if err != nil {
			return err
		}
		if server.TLSConfig != nil {
			listener = tls.NewListener(listener, server.TLSConfig)
		}
		fmt.Printf("%s is serving on %s\n", hostname, server.Addr)
		go func() { failed <- server.Serve(listener) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	for _, server := range servers {
		err = errors.Join(err, server.Shutdown(ctx))
	}
	return err
}
