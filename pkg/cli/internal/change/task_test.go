package change

import (
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestATaskNameIsValidWhereverTheTenantsIsCut(t *testing.T) {
	now := time.Date(2030, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	for at := 1; at < validation.DNS1123SubdomainMaxLength-1; at++ {
		for _, separator := range []string{".", "-"} {
			name := TaskName(strings.Repeat("a", at)+separator+strings.Repeat("b", validation.DNS1123SubdomainMaxLength-at-1), now)
			if problems := validation.IsDNS1123Subdomain(name + "-abcde"); len(problems) > 0 || !strings.HasSuffix(name, "-20300102-030405") {
				t.Errorf("%q: %v", name, problems)
			}
		}
	}
}

func TestAnInterruptedTaskSaysHowToEndIt(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant())
	task := Task{Cluster: newWait(t, server).cluster, Kind: kube.RestoreKind, Object: kubetest.Object("berth.dev/v1alpha1", "TenantRestore", "name: undo", "")}
	if err := task.Start(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := task.Wait(ctx, &Command{IOStreams: genericiooptions.NewTestIOStreamsDiscard()})
	const want = "interrupted while waiting for TenantRestore \"undo\" to complete; follow it with: kubectl get tenantrestore undo -n team -w\n" +
		"The TenantRestore stays, and goes on by itself if nothing holds it up within an hour of its creation. If it should not, run: kubectl delete " +
		"tenantrestore undo -n team"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
