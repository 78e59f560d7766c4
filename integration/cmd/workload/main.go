// Command workload is what tests run in pods: a server, a webhook and clients.
// It imports only the standard library, because the sandbox rebuilds it only
// when a file of this folder changes.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

var errUsage = errors.New("usage: workload serve | get URL | api PATH | lookup NAME")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "workload:", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 1 && args[0] == "serve" {
		return serve(ctx)
	}
	if len(args) != 2 {
		return errUsage
	}
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	switch args[0] {
	case "get":
		return get(ctx, os.Stdout, http.DefaultClient, args[1], nil)
	case "api":
		return getAs(ctx, os.Stdout, serviceAccountDir, apiURL+args[1])
	case "lookup":
		return lookup(ctx, os.Stdout, args[1])
	}
	return errUsage
}
