package kubeconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// originExtension marks the entries that a merge wrote.
const originExtension = "berth.dev/origin"

// origin tells a tenant that was made again, whose entries are to be replaced, from a tenant of
// the same name in another management cluster, whose entries are not.
type origin struct {
	Management string `json:"management"`
	Namespace  string `json:"namespace"`
	Tenant     string `json:"tenant"`
	// User is empty for the admin.
	User string `json:"user,omitempty"`
}

// entry is a cluster, a user and a context of one name.
type entry struct {
	name   string
	origin origin
	access inside.Access
}

// save writes to the files that "kubectl config" would, under the same locks.
func (c *command) save(e entry) error {
	files := clientcmd.NewDefaultPathOptions()
	files.LoadingRules.ExplicitPath = c.kube.Kubeconfig()
	config, err := files.GetStartingConfig()
	if err != nil {
		return fmt.Errorf("cannot read your kubeconfig: %w", err)
	}
	if err := e.mergeInto(config); err != nil {
		return err
	}
	path := cmp.Or(config.AuthInfos[e.name].LocationOfOrigin, files.GetDefaultFilename())
	if err := clientcmd.ModifyConfig(files, *config, false); err != nil {
		return fmt.Errorf("cannot write your kubeconfig: %w", err)
	}

	use := "kubectl"
	if c.kube.Kubeconfig() != "" {
		use += " --kubeconfig " + kube.Quote(c.kube.Kubeconfig())
	}
	fmt.Fprintf(c.streams.ErrOut, "Context %q is in %s. The current context is %q.\nTry it with: %s --context %s get namespaces\n",
		e.name, path, config.CurrentContext, use, kube.Quote(e.name))
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o044 != 0 {
		fmt.Fprintf(c.streams.ErrOut, "Warning: other users can read your key to the tenant. Stop that with: chmod 600 %s\n", kube.Quote(path))
	}
	return nil
}

// mergeInto keeps what the user has added to an earlier merge, such as a namespace or a proxy.
func (e entry) mergeInto(config *api.Config) error {
	if !e.mayReplace(config) {
		return fmt.Errorf("nothing was merged: your kubeconfig already uses the name %q for something else; choose another with --context-name", e.name)
	}
	raw, err := json.Marshal(e.origin)
	if err != nil {
		return err
	}
	mark := &kruntime.Unknown{Raw: raw, ContentType: kruntime.ContentTypeJSON}

	cluster := cmp.Or(config.Clusters[e.name], api.NewCluster())
	cluster.Server, cluster.CertificateAuthorityData = e.access.Server, e.access.Authority
	cluster.CertificateAuthority, cluster.InsecureSkipTLSVerify = "", false
	cluster.Extensions[originExtension] = mark

	user := cmp.Or(config.AuthInfos[e.name], api.NewAuthInfo())
	user.ClientCertificateData, user.ClientKeyData = e.access.Certificate, e.access.Key
	user.ClientCertificate, user.ClientKey = "", ""
	user.Extensions[originExtension] = mark

	context := cmp.Or(config.Contexts[e.name], api.NewContext())
	context.Cluster, context.AuthInfo = e.name, e.name
	context.Extensions[originExtension] = mark

	config.Clusters[e.name], config.AuthInfos[e.name], config.Contexts[e.name] = cluster, user, context
	config.CurrentContext = cmp.Or(config.CurrentContext, e.name)
	return nil
}

// mayReplace reports whether all that bears the entry's name is for this tenant and this user: by
// its mark or, where the admin's kubeconfig was copied in, by its certificate authority.
func (e entry) mayReplace(config *api.Config) bool {
	cluster, user, context := config.Clusters[e.name], config.AuthInfos[e.name], config.Contexts[e.name]
	bothAdmins := e.origin.User == "" && (user == nil || markOf(user.Extensions).User == "")
	if bothAdmins && cluster != nil && bytes.Equal(cluster.CertificateAuthorityData, e.access.Authority) &&
		context != nil && context.Cluster == e.name && context.AuthInfo == e.name {
		return true
	}
	return (cluster == nil || markOf(cluster.Extensions) == e.origin) &&
		(user == nil || markOf(user.Extensions) == e.origin) &&
		(context == nil || markOf(context.Extensions) == e.origin)
}

// markOf returns the zero origin for an entry that no merge wrote.
func markOf(extensions map[string]kruntime.Object) origin {
	var found origin
	if mark, ok := extensions[originExtension].(*kruntime.Unknown); !ok || json.Unmarshal(mark.Raw, &found) != nil {
		return origin{}
	}
	return found
}
