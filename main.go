// Berth runs Kubernetes control planes as pods. This one program is both the operator and its users' commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli"
	"berth.dev/berth/service"
	"berth.dev/berth/service/agent"
	"berth.dev/berth/service/gateway"
	"berth.dev/berth/service/node"
	"berth.dev/berth/service/node/microvm"
	"berth.dev/berth/service/storeproxy"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a graceful stop. A second one ends the process.
	context.AfterFunc(ctx, stop)

	root := cli.New(genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
	root.AddCommand(service.NewCommand(), service.NewSeedCommand(), storeproxy.NewCommand(), agent.NewCommand())
	root.AddCommand(gateway.NewCommand(), gateway.NewNodeProxyCommand(), node.NewCommand(), microvm.NewCommand())
	return root.ExecuteContext(ctx)
}
