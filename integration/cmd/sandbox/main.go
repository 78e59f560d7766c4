// Command sandbox starts, uses and removes sandboxes. See docs/sandbox.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/project"
)

const usage = `Usage: sandbox COMMAND

  up NAME                    start a sandbox, or keep the one that is running
  down NAME                  remove a sandbox
  run NAME -- CMD...         run a command on a sandbox's network
  install NAME [HELM ARGS]   build Berth and install its chart
  load-nodes NAME [KIND...]  build and load the images of workers: node, for pods, and microvm
  prepare                    fetch and build what "up" needs, without starting anything
  tools                      print a folder with etcd, kube-apiserver, kubectl and helm
  postgres                   install PostgreSQL, unless it is there
  demo                       start a sandbox with Berth, a tenant, a worker and a pod
  demo-down                  remove the demo
`

// proxyCommand is how the demo runs this program as its proxy.
const proxyCommand = "serve-proxy"

var errUsage = errors.New("unknown command or wrong arguments")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if errors.Is(err, errUsage) {
		fmt.Fprintf(os.Stderr, "sandbox: %v\n\n%s", err, usage)
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	switch command, args := args[0], args[1:]; {
	case command == "up" && len(args) == 1:
		_, err := sandbox.Up(ctx, args[0])
		return err
	case command == "down" && len(args) == 1:
		return sandbox.Down(ctx, args[0])
	case command == "run" && len(args) >= 3 && args[1] == "--":
		return run(ctx, args[0], args[2:])
	case command == "install" && len(args) >= 1:
		return install(ctx, args[0], args[1:])
	case command == "load-nodes" && len(args) >= 1:
		return loadNodes(ctx, args[0], args[1:])
	case command == "prepare" && len(args) == 0:
		return sandbox.Prepare(ctx, project.DefaultKubernetesVersion)
	case command == "tools" && len(args) == 0:
		return tools(ctx)
	case command == "postgres" && len(args) == 0:
		return sandbox.PreparePostgres(ctx)
	case command == "demo" && len(args) == 0:
		return demo(ctx)
	case command == "demo-down" && len(args) == 0:
		return demoDown(ctx)
	case command == proxyCommand && len(args) == 0:
		return sandbox.ServeProxy(ctx)
	case command == "help" || command == "-h" || command == "--help":
		fmt.Print(usage)
		return nil
	}
	return errUsage
}

// run replaces this process, so that signals and the exit code need no relaying.
func run(ctx context.Context, name string, args []string) error {
	s, err := sandbox.Open(name)
	if err != nil {
		return err
	}
	cmd := s.Command(ctx, args[0], args[1:]...)
	if cmd.Err != nil {
		return cmd.Err
	}
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}

func install(ctx context.Context, name string, helmArgs []string) error {
	s, err := sandbox.Open(name)
	if err != nil {
		return err
	}
	return s.InstallBerth(ctx, helmArgs...)
}

func loadNodes(ctx context.Context, name string, given []string) error {
	kinds := slices.DeleteFunc([]nodeimage.Kind{nodeimage.Pod, nodeimage.MicroVM}, func(kind nodeimage.Kind) bool {
		return len(given) > 0 && !slices.Contains(given, string(kind))
	})
	if len(kinds) < len(given) {
		return errUsage
	}
	s, err := sandbox.Open(name)
	for i := 0; err == nil && i < len(kinds); i++ {
		err = s.LoadNodeImage(ctx, kinds[i], project.DefaultKubernetesVersion)
	}
	return err
}

func tools(ctx context.Context) error {
	dir, err := program.Assets(ctx)
	if err != nil {
		return err
	}
	fmt.Println(dir)
	return nil
}
