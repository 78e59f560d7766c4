package host

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// An API server makes no token that is shorter.
const shortestTTL, longestTTL = 10 * time.Minute, 24 * time.Hour

type add struct {
	*change.Command

	kube   *kube.Flags
	host   v1alpha1.Host
	ttl    time.Duration
	server string
}

func newAdd(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Create a Host, and print the command that enrols its machine",
		Long: "Create a Host, and print one line to run as root on its machine, which needs berth, systemd and a\n" +
			"container runtime. The line works once. For a Host that has yet to enrol, this prints a new line.",
		Example: `  berth host add metal-1 --failure-domain rack-1 --labels disk=ssd
  berth host add metal-2 | ssh metal-2 sudo sh`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c, flags := &add{Command: change.New(cmd, streams), kube: addFlags(cmd)}, cmd.Flags()
	flags.StringVar(&c.host.Spec.FailureDomain, "failure-domain", "", "What may fail together with the machine, such as its rack")
	flags.StringToStringVar(&c.host.Labels, "labels", nil, "Labels by which pools select the host, such as disk=ssd")
	flags.StringVar(&c.host.Spec.Mirror, "mirror", "", "The server of kubeadm and the kubelet (default: the chart's hosts.mirror)")
	flags.StringSliceVar(&c.host.Spec.IgnoreChecks, "ignore-checks", nil, "Checks of the agent or of kubeadm whose failure is accepted")
	usage.DurationVar(flags, &c.ttl, "ttl", time.Hour, "How long the printed command works; from 10m to 24h")
	flags.StringVar(&c.server, "agent-server", "", "The management cluster's URL as the machine reaches it (default: the kubeconfig's)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if c.host.Name, err = usage.OneName(cmd, args, kube.HostKind.Kind, "host"); err != nil {
			return err
		}
		if err := c.complete(); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if c.host.Namespace, err = c.kube.ExplicitNamespace(); err != nil {
			return err
		}
		if c.host.SetGroupVersionKind(kube.HostKind); c.Export {
			return c.Print(&c.host)
		}
		return c.run(cmd.Context())
	}
	return cmd
}

func (c *add) complete() (err error) {
	spec := &c.host.Spec
	spec.FailureDomain = strings.TrimSpace(spec.FailureDomain)
	for i, check := range spec.IgnoreChecks {
		spec.IgnoreChecks[i] = strings.TrimSpace(check)
	}
	if c.host.Labels, err = usage.Labels(c.host.Labels); err != nil {
		return err
	}
	if strings.TrimSpace(spec.Mirror) != "" {
		if spec.Mirror, err = agentprotocol.Mirror(spec.Mirror); err != nil {
			return fmt.Errorf("--mirror %w", err)
		}
	}
	switch {
	case len(validation.IsValidLabelValue(spec.FailureDomain)) > 0:
		return fmt.Errorf("--failure-domain %q must be up to 63 letters, digits, and inside it '-', '_' or '.'", spec.FailureDomain)
	case c.ttl < shortestTTL || c.ttl > longestTTL:
		return fmt.Errorf("--ttl must be from 10m to 24h, not %s", c.ttl)
	default:
		return nil
	}
}

func (c *add) run(ctx context.Context) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	words, err := c.serverFlags(cluster)
	if err != nil {
		return err
	}
	host, err := c.create(ctx, cluster)
	if err != nil {
		return err
	}
	if !c.Wait {
		c.Sayf("Get its line with: %s", cluster.Berth("host", "add", host.Name, "-n", host.Namespace))
		return nil
	}
	host, err = await(ctx, cluster, host, c.Command, func(now *v1alpha1.Host) (bool, error) {
		switch {
		case now.Status.EnrolledKey != "" || now.Status.Machine != nil:
			return false, fmt.Errorf("a machine has already enrolled as host %q; choose another name, or first run: %s",
				now.Name, cluster.Kubectl("delete", "host", now.Name, "-n", now.Namespace))
		case meta.IsStatusConditionTrue(now.Status.Conditions, v1alpha1.ConditionStalled):
			return false, fmt.Errorf("host %q has stalled: %s", now.Name, terminal.Line(ready(now).Message))
		default:
			return ready(now).Reason == v1alpha1.ReasonEnrolling, nil
		}
	})
	if err != nil {
		return err
	}

	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: host.Namespace, Name: agentprotocol.Enrolment(host.Status.ID)}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(c.ttl.Seconds()))}}
	if err := cluster.SubResource("token").Create(ctx, account, request); err != nil {
		return fmt.Errorf("host %q exists, but its token was not made: %w", host.Name, cluster.Explain(err))
	}
	c.Sayf("Run this as root on the machine. It works once, until %s.", request.Status.ExpirationTimestamp.UTC().Format(time.RFC3339))
	line := "berth agent"
	for _, word := range append(words, "--token", request.Status.Token) {
		line += " " + kube.Quote(word)
	}
	_, err = fmt.Fprintln(c.Out, line)
	return err
}

// create takes a Host that exists as it is, unless the flags ask for something else.
func (c *add) create(ctx context.Context, cluster *kube.Cluster) (*v1alpha1.Host, error) {
	host := c.host.DeepCopy()
	host.Namespace = cluster.Namespace
	err := cluster.Create(ctx, host)
	if err == nil {
		c.Sayf("Created host %q in namespace %q.", host.Name, host.Namespace)
		return host, nil
	}
	if apierrors.IsAlreadyExists(err) {
		host = &v1alpha1.Host{}
		err = cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: c.host.Name}, host)
	}
	if err != nil {
		return nil, cluster.Explain(err)
	}
	asked := c.host.Spec
	if asked.Retry = host.Spec.Retry; !equality.Semantic.DeepDerivative(asked, host.Spec) || !equality.Semantic.DeepDerivative(c.host.Labels, host.Labels) {
		return nil, fmt.Errorf("host %q exists with other settings; leave out the flags, or change it with: %s", host.Name,
			cluster.Kubectl("edit", "host", host.Name, "-n", host.Namespace))
	}
	return host, nil
}

// serverFlags tell the agent where the management cluster is, and how to know it.
func (c *add) serverFlags(cluster *kube.Cluster) ([]string, error) {
	given := cmp.Or(strings.TrimSpace(c.server), cluster.Server)
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	server, err := url.Parse(given)
	if err != nil || server.Scheme != "https" || server.Hostname() == "" || server.User != nil {
		return nil, errors.New("an agent needs the management cluster's https URL, without credentials; give it with --agent-server")
	}
	if ip := net.ParseIP(server.Hostname()); ip.IsLoopback() || strings.EqualFold(server.Hostname(), "localhost") {
		c.Sayf("Warning: no other machine reaches %s; give the cluster's outside address with --agent-server.", terminal.Line(server.Host))
	}
	words, trust := []string{"--server", server.String()}, cluster.Trust
	if trust.Insecure {
		return nil, errors.New("the kubeconfig does not verify the management cluster, and an agent must; use one with a certificate authority")
	}
	if len(trust.CAData) == 0 && trust.CAFile != "" {
		if trust.CAData, err = os.ReadFile(trust.CAFile); err != nil {
			return nil, err
		}
	}
	if len(trust.CAData) > 0 {
		words = append(words, "--ca", base64.StdEncoding.EncodeToString(trust.CAData))
	}
	if trust.ServerName != "" {
		words = append(words, "--tls-server-name", trust.ServerName)
	}
	return words, nil
}
