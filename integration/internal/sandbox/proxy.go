package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/proxy"
)

// StartProxy returns the URL of a CONNECT proxy into the sandbox, on the caller's
// loopback. If the sandbox has none yet, it runs server, a command that must call
// ServeProxy, until Down.
func (s *Sandbox) StartProxy(ctx context.Context, server ...string) (string, error) {
	unlock, err := cache.Lock(ctx, s.dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if url, err := os.ReadFile(s.path("proxy.url")); err == nil && s.daemon(proxyDaemon).Running() {
		return string(url), nil
	}
	if err := s.daemon(proxyDaemon).Kill(ctx); err != nil {
		return "", err
	}
	url, err := s.startProxy(ctx, server)
	if err != nil {
		return "", fmt.Errorf("start the proxy of sandbox %s: %w", s.Name, err)
	}
	return url, cache.WriteFile(s.path("proxy.url"), []byte(url), 0o600)
}

// startProxy relies on a socket staying in the network namespace it was made in:
// the server accepts on the caller's loopback, yet can dial only from inside.
func (s *Sandbox) startProxy(ctx context.Context, server []string) (string, error) {
	cmd := s.Command(ctx, server[0], server[1:]...)
	if cmd.Err != nil {
		return "", cmd.Err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	defer func() { _ = listener.Close() }()
	socket, err := listener.File()
	if err != nil {
		return "", err
	}
	defer func() { _ = socket.Close() }()

	daemon := process.Daemon{Args: cmd.Args, Env: cmd.Env, Log: s.path(proxyDaemon + ".log"), Files: []*os.File{socket}}
	if err := daemon.Start(ctx, func(id process.ID) error { return store(s.path(proxyDaemon+".json"), id) }); err != nil {
		return "", err
	}
	url := "http://" + listener.Addr().String()
	return url, awaitDaemon(ctx, s.daemon(proxyDaemon), daemon.Log, func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := (&http.Client{Timeout: time.Second}).Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}

// ServeProxy is the body of the command given to StartProxy. It returns when ctx
// ends or the listener fails.
func ServeProxy(ctx context.Context) error {
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return fmt.Errorf("take the proxy's listener: %w; only StartProxy can run this", err)
	}
	server := &http.Server{Handler: proxy.Handler{Allowed: Ranges()}, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return server.Serve(listener)
}
