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
}

// entry is a cluster, a user and a context of one name.
type entry struct {
	name   string
	origin origin
	access access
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
		fmt.Fprintf(c.streams.ErrOut, "Warning: other users can read the tenant's admin key. Stop that with: chmod 600 %s\n", kube.Quote(path))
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
	cluster.Server, cluster.CertificateAuthorityData = e.access.server, e.access.authority
	cluster.CertificateAuthority, cluster.InsecureSkipTLSVerify = "", false
	cluster.Extensions[originExtension] = mark

	user := cmp.Or(config.AuthInfos[e.name], api.NewAuthInfo())
	user.ClientCertificateData, user.ClientKeyData = e.access.certificate, e.access.key
	user.ClientCertificate, user.ClientKey = "", ""
	user.Extensions[originExtension] = mark

	context := cmp.Or(config.Contexts[e.name], api.NewContext())
	context.Cluster, context.AuthInfo = e.name, e.name
	context.Extensions[originExtension] = mark

	config.Clusters[e.name], config.AuthInfos[e.name], config.Contexts[e.name] = cluster, user, context
	config.CurrentContext = cmp.Or(config.CurrentContext, e.name)
	return nil
}

// mayReplace reports whether all that bears the entry's name is this tenant's: by its mark or,
// where the user copied it in, by its certificate authority.
func (e entry) mayReplace(config *api.Config) bool {
	cluster, user, context := config.Clusters[e.name], config.AuthInfos[e.name], config.Contexts[e.name]
	if cluster != nil && bytes.Equal(cluster.CertificateAuthorityData, e.access.authority) &&
		context != nil && context.Cluster == e.name && context.AuthInfo == e.name {
		return true
	}
	return (cluster == nil || e.marked(cluster.Extensions)) &&
		(user == nil || e.marked(user.Extensions)) &&
		(context == nil || e.marked(context.Extensions))
}

func (e entry) marked(extensions map[string]kruntime.Object) bool {
	mark, ok := extensions[originExtension].(*kruntime.Unknown)
	var found origin
	return ok && json.Unmarshal(mark.Raw, &found) == nil && found == e.origin
}
