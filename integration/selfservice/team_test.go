//go:build e2e

package selfservice_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const application = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: web, image: %s, command: [sh, -c, "echo Hello from web >/index.html; exec httpd -f -p 80 -h /"]}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80}]}
`

// member has nothing but the team role in the namespace shop. It is the path of a kubeconfig.
type member string

func newMember(t *testing.T) member {
	config, err := clientcmd.LoadFromFile(e2e.Sandbox.Kubeconfig())
	e2e.Must(t, err)
	current := config.Contexts[config.CurrentContext]
	current.Namespace = "shop"
	config.AuthInfos = map[string]*clientcmdapi.AuthInfo{current.AuthInfo: {Token: strings.TrimSpace(e2e.Kubectl(t, "create", "token", "ci", "-n", "shop"))}}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, clientcmd.WriteToFile(*config, path))
	return member(path)
}

// try runs a line of the shell.
func (m member) try(t *testing.T, line string, env ...string) (string, error) {
	shell := exec.CommandContext(t.Context(), "timeout", "2m", "bash", "-euc", line)
	var stderr bytes.Buffer
	shell.Dir, shell.Stderr, shell.Env = filepath.Dir(string(m)), &stderr, slices.Concat(os.Environ(), env, []string{"KUBECONFIG=" + string(m)})
	out, err := shell.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", line, err, &stderr)
	}
	return string(out), err
}

func (m member) run(t *testing.T, line string, env ...string) string {
	t.Helper()
	out, err := m.try(t, line, env...)
	e2e.Must(t, err)
	return out
}

func (m member) refused(t *testing.T, lines map[string]string) {
	t.Helper()
	for line, says := range lines {
		if _, err := m.try(t, line); e2e.Refused(err, says) != nil {
			t.Errorf("%s: %v", line, e2e.Refused(err, says))
		}
	}
}

// TestSelfService runs the lines of docs/tasks/ci.md, and goes on as that job's account.
func TestSelfService(t *testing.T) {
	checkout, err := program.Checkout()
	e2e.Must(t, err)
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "tasks", "ci.md"))
	e2e.Must(t, err)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	e2e.Must(t, e2e.Same(2, len(blocks)))
	member(e2e.Sandbox.Kubeconfig()).run(t, blocks[0][1])
	t.Cleanup(func() {
		if t.Failed() {
			out, err := e2e.Sandbox.Kubectl(context.Background(), "", "get", "berth,pods", "-n", "shop", "-o", "wide")
			t.Logf("%v\n%s", err, out)
		}
	})
	ci, pool := newMember(t), &v1alpha1.TenantPool{ObjectMeta: e2e.Named("shop", "ci")}

	e2e.Step(t, "the job tests a deployment", func(t *testing.T) {
		e2e.Must(t, os.WriteFile(filepath.Join(filepath.Dir(string(ci)), "deploy.yaml"), fmt.Appendf(nil, application, sandbox.BusyboxImage), 0o600))
		e2e.Must(t, e2e.Mentions(ci.run(t, blocks[1][1], "JOB_ID=1", "TEST_IMAGE="+sandbox.BusyboxImage), "Hello from web", "The deployment answers."))
	})

	e2e.Step(t, "unclaimed tenants follow the template", func(t *testing.T) {
		e2e.Patch(t, &v1alpha1.TenantTemplate{ObjectMeta: e2e.Named("", "ci")},
			`{"spec": {"tenant": {"audit": {"policy": "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata, users: [ann]}]}"}}}}`)
		e2e.Patch(t, &v1alpha1.TenantPolicy{ObjectMeta: e2e.Named("", "shop")}, `{"spec": {"maxQuota": "512Mi", "maxReplicas": 2, "allowedTemplates": ["ci"],
			"allowedAccessRoles": ["view", "edit"], "allowedAccessGroups": ["shop-*"], "require": {"audit": true}}}`)
		e2e.Eventually(t, "one tenant, with the audit policy", func() error {
			var tenants v1alpha1.TenantClusterList
			e2e.Must(t, e2e.Management.List(t.Context(), &tenants, client.InNamespace("shop")))
			return errors.Join(e2e.Same(true, len(tenants.Items) == 1 && tenantstate.InForce(&tenants.Items[0]).Audit.Policy != ""),
				e2e.HasCondition(e2e.Get(t, pool).Status.Conditions, "Ready=True/Available"))
		})
		// The test needs no third tenant.
		e2e.Patch(t, pool, `{"spec": {"maxSize": 1}}`)
	})

	claim := &v1alpha1.TenantClaim{ObjectMeta: e2e.Named("shop", "mine")}
	ci.run(t, "berth claim ci --name mine --labels team=checkout > mine.kubeconfig")
	tenant := e2e.Follow(t, "shop", e2e.Get(t, claim).Status.TenantName).Enter(t)
	e2e.Step(t, "a member runs a pod, and its costs are the team's", func(t *testing.T) {
		ci.run(t, `k="kubectl --kubeconfig mine.kubeconfig"; $k run one --image `+sandbox.BusyboxImage+` -- sleep 999; $k wait pod/one --for=condition=Ready`)
		e2e.Must(t, e2e.Same(claim.CreationTimestamp.Add(24*time.Hour), claim.Status.ExpiresAt.Time))
		e2e.Eventually(t, "the labels", func() error {
			return e2e.Same("checkout checkout checkout checkout", e2e.Kubectl(t, "get", "pods,pvc", "-n", "shop", "-o", "jsonpath={..metadata.labels.team}"))
		})
		series := `{namespace="shop",tenant="` + tenant.Name + `"}`
		e2e.Must(t, e2e.Mentions(e2e.OperatorPage(t, "/metrics"), "berth_tenant_awake_seconds_total"+series, "berth_tenant_requested_cpu_cores"+series,
			"berth_tenant_disk_bytes"+series, "berth_tenant_store_used_bytes"+series, `value="checkout"`))
		e2e.Must(t, e2e.Mentions(ci.run(t, "berth describe "+tenant.Name+"; berth policy; berth get"), "audit.policy", "maxQuota"))
		ci.refused(t, map[string]string{"berth claim ci --timeout 3s": "maxSize of 1"})
	})
	e2e.Step(t, "a member grants and revokes access", func(t *testing.T) { grantAndRevoke(t, ci, tenant) })
	e2e.Step(t, "a member passes no cap, and reads nothing of another team", func(t *testing.T) { stayWithin(t, ci, tenant.Name) })

	e2e.Step(t, "a tenant ends with its claim, and nothing is kept", func(t *testing.T) {
		ci.run(t, `kubectl delete tenantpool ci; kubectl patch tenantclaim mine --type=merge -p '{"spec": {"ttl": "1s"}}'`)
		e2e.AwaitGone(t, claim)
		e2e.Eventually(t, "all to go", func() error {
			return errors.Join(e2e.Same("", e2e.Kubectl(t, "get", "tenantclusters,deletedtenants,nodepools,pvc", "-n", "shop", "-o", "name")),
				e2e.Same(e2e.Traces{}, e2e.DialStore(t, "default").Traces(t, tenant.Status.ID)))
		})
	})
}

func grantAndRevoke(t *testing.T, ci member, tenant *e2e.Cluster) {
	pod := tenant.Pods(t)[0].UID
	// The group's rights are the tenant's own to give, and outlast the access.
	tenant.Kubectl(t, "create", "clusterrolebinding", "admins", "--clusterrole", "cluster-admin", "--group", "shop-admins")
	ann := configOf(t, ci.run(t, "berth access grant "+tenant.Name+" --user ann --group shop-admins --ttl 1h"))
	bob := configOf(t, ci.run(t, "berth access grant "+tenant.Name+" --user bob --role view"))
	connected := e2e.Client(t, ann)
	e2e.Must(t, errors.Join(canList(t, connected), e2e.Write(t, ann, "ann", "was here"), canList(t, e2e.Client(t, bob)),
		e2e.Refused(e2e.Write(t, bob, "bob", "was here"), `User "bob" cannot create`)))
	e2e.Must(t, e2e.Mentions(ci.run(t, "berth access list; berth logs --audit "+tenant.Name), "bob", `"username":"ann"`))

	began := time.Now()
	ci.run(t, "berth access revoke "+tenant.Name+" --user ann")
	t.Log("the revocation took", time.Since(began))
	e2e.Must(t, errors.Join(e2e.Same(true, apierrors.IsUnauthorized(canList(t, connected))),
		e2e.Same(true, apierrors.IsUnauthorized(canList(t, e2e.Client(t, ann)))),
		canList(t, e2e.Client(t, bob)), e2e.Same(pod, tenant.Pods(t)[0].UID)))
}

func stayWithin(t *testing.T, ci member, own string) {
	other := e2e.Namespace(t, "bank")
	e2e.Allow(t, other)
	e2e.Apply(t, "{apiVersion: berth.dev/v1alpha1, kind: TenantTemplate, metadata: {name: bank}, spec: {}}")
	e2e.Kubectl(t, "create", "secret", "generic", "stolen-access", "-n", "shop", "--from-literal=value=secret")
	const tenant = `echo '{"apiVersion": "berth.dev/v1alpha1", "kind": "TenantCluster", "metadata": {"name": "more"},
		"spec": {"templateName": "ci", "ttl": "1h", %s}}' | kubectl create --dry-run=server -f -`
	const policy, forbidden = "TenantPolicy shop does not allow ", "Forbidden"
	ci.run(t, fmt.Sprintf(tenant, `"hibernated": true`)+"; kubectl get tenantpolicy/shop tenanttemplate/ci")
	ci.refused(t, map[string]string{
		fmt.Sprintf(tenant, `"dataStore": {"quota": "1Ti"}`):                  policy + "a dataStore.quota of 1Ti",
		fmt.Sprintf(tenant, `"controlPlane": {"replicas": 3}`):                policy + "3 replicas",
		fmt.Sprintf(tenant, `"deletionProtection": true`):                     policy + "deletionProtection",
		fmt.Sprintf(tenant, `"addons": {"manifests": [{"secretName": "a"}]}`): "berth-team cannot set spec.addons",
		"berth create more --template ci":                                     policy + "a tenant without a ttl",
		"berth create more --template bank --ttl 1h":                          policy + "TenantTemplate bank",
		"berth create more --ttl 1h":                                          policy + "a tenant without an audit policy",
		"berth claim ci --ttl 25h":                                            policy + "a ttl of 25h",
		"berth extend mine --by 1h":                                           policy + "a ttl of 25h",
		"kubectl annotate tenantclaim mine berth.dev/paused=true":             policy + "the annotation",
		"kubectl scale --replicas 3 tc " + own:                                policy + "3 replicas",
		"kubectl label tc " + own + " berth.dev/tenant-claim-":                "only Berth sets",
		"berth access grant --user eve --role cluster-admin " + own:           policy + "the role cluster-admin",
		"berth access grant --user eve --group admins " + own:                 policy + "the group admins",
		"berth access grant --user eve --ttl 25h " + own:                      policy + "a ttl of 25h",
		"berth access grant --user eve --name stolen " + own:                  "Berth did not make it",
		"kubectl get secrets":                                                 forbidden,
		"kubectl get secret stolen-access":                                    forbidden,
		"kubectl get secrets -n berth-system":                                 forbidden,
		"kubectl get tenantpolicy bank":                                       forbidden,
		"kubectl get tenanttemplate bank":                                     forbidden,
		"kubectl get tenantpolicies":                                          forbidden,
		"kubectl get tenantclusters -A":                                       forbidden,
		"kubectl get datastores":                                              forbidden,
	})
	ci.refused(t, map[string]string{"kubectl get secret stolen-access": forbidden})
	// Beyond discovery and what it may ask about itself, it has two rules for the whole cluster, and none in the other namespace.
	for line := range strings.Lines(ci.run(t, "kubectl auth can-i --list --no-headers -n "+other)) {
		if fields := strings.Fields(line); !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "selfsubject") &&
			!slices.Contains([]string{"tenantpolicies.berth.dev [] [shop] [get]", "tenanttemplates.berth.dev [] [ci] [get]"}, strings.Join(fields, " ")) {
			t.Errorf("it may also: %s", line)
		}
	}
}
