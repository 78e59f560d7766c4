// Package kube reaches the management cluster, and explains what goes wrong on the way.
package kube

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/pkg/cli/internal/usage"
)

// listedFlags appear in a command's help. kubectl's other connection flags work, but would bury
// the command's own.
var listedFlags = []string{"kubeconfig", "context", "namespace", "request-timeout"}

// Flags are kubectl's connection flags on one command.
type Flags struct {
	cmd    *cobra.Command
	config *genericclioptions.ConfigFlags
}

// AddFlags gives cmd the connection flags, except those named in without.
func AddFlags(cmd *cobra.Command, without ...string) *Flags {
	f := &Flags{cmd: cmd, config: genericclioptions.NewConfigFlags(false)}
	f.config.CacheDir = nil
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.config.AddFlags(all)
	all.Lookup("kubeconfig").Usage = "The management cluster's kubeconfig file"
	all.Lookup("context").Usage = "The kubeconfig context to use"
	all.Lookup("namespace").Usage = "The tenant's namespace (default: the context's)"
	all.Lookup("request-timeout").Usage = fmt.Sprintf("How long one request may take; 0 means %s", defaultRequestTimeout)
	all.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(without, flag.Name) {
			flag.Hidden = !slices.Contains(listedFlags, flag.Name)
			cmd.Flags().AddFlag(flag)
		}
	})
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("context", f.completeContexts))
	if !slices.Contains(without, "namespace") {
		f.CompleteFlag("namespace", corev1.SchemeGroupVersion.WithKind("Namespace"))
	}
	return f
}

// Kubeconfig returns the value of --kubeconfig.
func (f *Flags) Kubeconfig() string { return *f.config.KubeConfig }

// ExplicitNamespace returns the value of --namespace, or "". It reads no kubeconfig.
func (f *Flags) ExplicitNamespace() (string, error) {
	namespace := strings.TrimSpace(*f.config.Namespace)
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return "", usage.Errorf(f.cmd, "%q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", namespace)
	}
	return namespace, nil
}

// Connect returns the cluster that the flags and the kubeconfig name. It sends no request.
func (f *Flags) Connect() (*Cluster, error) {
	namespace, err := f.ExplicitNamespace()
	if err != nil {
		return nil, err
	}
	loader := f.config.ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) || err == nil && f.guessed(loader, config) {
		return nil, noCluster(loader.ConfigAccess())
	}
	if err == nil && namespace == "" {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return newCluster(f, config, namespace)
}

// noCluster names the files of $KUBECONFIG that do not exist, since client-go passes over them.
func noCluster(files clientcmd.ConfigAccess) error {
	var causes string
	if !files.IsExplicitFile() {
		for _, path := range filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)) {
			if _, err := os.Stat(path); path != "" && errors.Is(err, fs.ErrNotExist) {
				causes += fmt.Sprintf("; %q in $KUBECONFIG does not exist", path)
			}
		}
	}
	return fmt.Errorf("no cluster is configured%s; name the management cluster with --kubeconfig, --context or $KUBECONFIG", causes)
}

// guessed reports whether config is the address that client-go falls back on when nothing names a
// cluster. Whatever listens there, the user did not ask for it.
func (f *Flags) guessed(loader clientcmd.ClientConfig, config *rest.Config) bool {
	if config.Host != clientcmd.ClusterDefaults.Server || *f.config.APIServer != "" {
		return false
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return true
	}
	for _, cluster := range raw.Clusters {
		if cluster.Server == config.Host {
			return false
		}
	}
	return true
}

// RunOnTenant makes the command one that takes a tenant's name, connects, and calls run. Its PreRunE may check the flags first.
func (f *Flags) RunOnTenant(run func(ctx context.Context, cluster *Cluster, name string) error) {
	f.cmd.Args, f.cmd.ValidArgsFunction = usage.OneTenant, f.CompleteTenant
	f.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := f.Connect()
		if err != nil {
			return err
		}
		return run(cmd.Context(), cluster, usage.TenantName(args[0]))
	}
}
