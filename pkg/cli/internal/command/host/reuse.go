package host

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func newReuse(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reuse NAME",
		Short: "Let another tenant claim a host that has served one",
		Long: "Let another tenant claim a host once its last tenant has released it. The folders that were made for that\n" +
			"tenant's pods are erased when another joins. Its admin could be root on the machine, so between\n" +
			"tenants that do not trust each other, delete the Host and install the machine anew instead.",
		Example: "  berth host reuse metal-1",
	}
	connection, flags, consent := addFlags(cmd), change.New(cmd, streams), terminal.AddConsent(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, host, err := find(cmd, args, connection)
		if err != nil {
			return err
		}
		ctx, last := cmd.Context(), host.Status.LastTenant
		switch claim := host.Status.Claim; {
		case claim != nil && !claim.Step.Resets():
			return fmt.Errorf("host %q still serves tenant %s; first scale down or delete %s %s",
				host.Name, terminal.Line(claim.ClusterName), terminal.Line(claim.Owner.Kind), terminal.Line(claim.Owner.Name))
		case host.Reusable():
			fmt.Fprintf(streams.ErrOut, "Host %q needs no consent to be reused. %s\n", host.Name, terminal.Line(ready(host).Message))
			return nil
		}
		patch := client.MergeFrom(host.DeepCopy())
		host.Spec.ReuseAfter = last.ClaimID
		if host.SetGroupVersionKind(kube.HostKind); flags.Export {
			return flags.Print(host)
		}
		question := fmt.Sprintf("%s Let another tenant claim host %q?", consequences(host), host.Name)
		if err := consent.Ask(ctx, question, fmt.Sprintf("host %q stays reserved", host.Name)); err != nil {
			return err
		}
		if err := cluster.Patch(ctx, host, patch); err != nil {
			return cluster.Explain(err)
		}
		if flags.Wait {
			if host, err = await(ctx, cluster, host, flags, reusable); err != nil {
				return err
			}
		}
		fmt.Fprintf(streams.ErrOut, "Another tenant may claim host %q.\n", host.Name)
		return nil
	}
	return cmd
}

// reusable waits for the credential that the last tenant could have read to end.
func reusable(host *v1alpha1.Host) (bool, error) {
	if claim := host.Status.Claim; !host.Status.Credential.Exposed || claim != nil && !claim.Step.Resets() {
		return true, nil
	} else if machine := host.Status.Machine; machine != nil && !machine.ReplacesCredential {
		return false, fmt.Errorf("the agent of host %q cannot replace its credential, so no other tenant gets the host yet; "+
			"install this version of berth on the machine, and run there: systemctl restart berth-agent", host.Name)
	}
	return false, nil
}

func consequences(host *v1alpha1.Host) string {
	text := "The admin of tenant " + host.Status.LastTenant.Name + " may have changed the machine in ways that a reset does not undo."
	if paths := host.Status.Agent.DataPaths; len(paths) > 0 {
		text += " The folders of its pods will be erased, such as " + strings.Join(paths, ", ") + "."
	}
	return terminal.Line(text)
}
