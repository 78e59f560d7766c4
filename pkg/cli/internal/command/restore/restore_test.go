package restore

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const (
	name   = "demo-20300102-030405"
	start  = "Restoring tenant \"demo\" in namespace \"team\" from backup \"good\".\n"
	follow = "Follow it with: kubectl get tenantrestore " + name + " -n team -w\n"
	bucket = " --bucket b --credentials-secret s3 --encryption-secret key"
)

// typing returns the command on a terminal at which the user answers, or on none if answer is empty.
func typing(answer string) func(genericiooptions.IOStreams) *cobra.Command {
	return func(streams genericiooptions.IOStreams) *cobra.Command {
		streams.In = strings.NewReader(answer)
		return newCommand(streams, answer != "", func() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) })
	}
}

func newServer(t *testing.T, edits ...func(*v1alpha1.TenantCluster)) *kubetest.Server {
	t.Helper()
	return kubetest.NewServer(t, kubetest.Tenant(edits...),
		kubetest.Object("berth.dev/v1alpha1", "TenantBackup", "namespace: team, name: good", "spec: {clusterName: demo}\nstatus: {phase: Complete}"),
		kubetest.Object("berth.dev/v1alpha1", "TenantBackup", "namespace: team, name: bad", "spec: {clusterName: demo}\nstatus: {phase: Failed}"))
}

func TestWait(t *testing.T) {
	status := func(text string) kubetest.Step { return kubetest.Status("tenantrestores", text) }
	step := func(step, message string) kubetest.Step {
		return status("phase: Running, step: " + step + `, conditions: [{type: Ready, status: "False", message: ` + message + "}]")
	}
	for _, tc := range []struct {
		name   string
		script []kubetest.Step
		want   kubetest.Result
	}{
		{"complete", []kubetest.Step{step("Verifying", "Reading."), step("Copying", "Writing."), status("phase: Complete, objects: 7")}, kubetest.Result{
			Progress: start + "  Verifying: Reading.\n  Copying: Writing.\nTenant \"demo\" is restored, with 7 objects.\n",
		}},
		{"failed", []kubetest.Step{status(`phase: Failed, conditions: [{type: Ready, status: "False", reason: BackupDamaged, message: Cut off.}]`)}, kubetest.Result{
			Progress: start, Err: `TenantRestore "` + name + `" failed (BackupDamaged): Cut off.`,
		}},
		{"stalled", []kubetest.Step{status(`conditions: [{type: Stalled, status: "True", reason: WrongKey, message: Not its key., observedGeneration: 1}]`)}, kubetest.Result{
			Progress: start, Err: `TenantRestore "` + name + "\" has stalled (WrongKey): Not its key.\n" +
				"The TenantRestore stays, and goes on by itself once nothing holds it up. If it should not, run: kubectl delete tenantrestore " + name + " -n team",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t)
			server.Script = tc.script
			if diff := cmp.Diff(tc.want, server.Run(typing(""), "demo", "--from", "good")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatIsCreated(t *testing.T) {
	const (
		help     = "\nRun 'berth restore --help' for usage"
		list     = " with: kubectl get tenantbackups -n team"
		question = `Replace the data of tenant "demo" in namespace "team" with backup "good"? What it holds now will be lost. [y/N] `
		needs    = "restore needs --from, the name of a TenantBackup, or else --location with --bucket, --credentials-secret and --encryption-secret" + help
	)
	type specs = []v1alpha1.TenantRestoreSpec
	plain, started := specs{{ClusterName: "demo", BackupName: "good"}}, kubetest.Result{Progress: start + follow}
	for _, tc := range []struct {
		name, args, answer string
		want               kubetest.Result
		created            specs
	}{
		{"no terminal", "demo --from good", "", started, plain},
		{"agreed", "demo --from good", "y\n", kubetest.Result{Progress: question + start + follow}, plain},
		{"declined", "demo --from good", "\n", kubetest.Result{Progress: question, Err: `tenant "demo" was not restored`}, nil},
		{"not asked", "demo --from good --yes", "n\n", started, plain},
		{"as kubectl names it", "demo --from tenantbackup.berth.dev/Good --datastore Big", "", started, specs{{ClusterName: "demo", BackupName: "good", DataStoreName: "big"}}},
		{"a new tenant loses nothing", "copy --from good --data-store big", "n\n", kubetest.Result{
			Progress: "Restoring tenant \"copy\" in namespace \"team\" from backup \"good\" of tenant \"demo\".\n" + strings.Replace(follow, "demo", "copy", 1),
		}, specs{{ClusterName: "copy", BackupName: "good", DataStoreName: "big"}}},
		{"from the bucket", "demo --location a/B" + bucket, "", kubetest.Result{
			Progress: "Restoring tenant \"demo\" in namespace \"team\" from \"a/B\" in bucket \"b\".\n" + follow,
		}, specs{{ClusterName: "demo", Source: &v1alpha1.BackupSource{
			Location: "a/B", Destination: v1alpha1.Destination{S3: v1alpha1.S3{Bucket: "b", CredentialsSecretName: "s3"}, EncryptionSecretName: "key"},
		}}}},
		{"exported", "demo --from absent --export -n other", "n\n", kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantRestore\nmetadata:\n  name: " + name + "\n  namespace: other\nspec:\n  backupName: absent\n  clusterName: demo\n",
		}, nil},
		{"no such backup", "demo --from absent", "", kubetest.Result{
			Err: `backup "absent" not found in namespace "team"; give --location if only the bucket is left, or list the backups` + list,
		}, nil},
		{"a failed backup", "demo --from bad", "", kubetest.Result{Err: `backup "bad" failed, so it cannot be restored; list the others` + list}, nil},
		{"no source", "demo", "", kubetest.Result{Err: needs}, nil},
		{"no bucket", "demo --location a", "", kubetest.Result{Err: needs}, nil},
		{"no location", "demo" + bucket, "", kubetest.Result{Err: needs}, nil},
		{"two sources", "demo --from good --bucket b", "", kubetest.Result{
			Err: "--from cannot be combined with --location or a bucket's flags; the TenantBackup says where it is" + help,
		}, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t)
			got := server.Run(typing(tc.answer), strings.Fields(tc.args+" --wait=false")...)
			var created specs
			for _, raw := range server.Objects("tenantrestores") {
				r, err := kube.Decode[v1alpha1.TenantRestore](raw)
				if err != nil {
					t.Fatal(err)
				}
				created = append(created, r.Spec)
			}
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.created, created); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAPausedTenant(t *testing.T) {
	got := newServer(t, kubetest.Annotation(v1alpha1.PausedAnnotation, "true")).Run(typing(""), "demo", "--from=good", "--wait=false")
	if diff := cmp.Diff(kubetest.Result{Progress: start + "The tenant is paused, and goes on after: berth resume demo -n team\n" + follow}, got); diff != "" {
		t.Error(diff)
	}
}
