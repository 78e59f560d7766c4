package conformance

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const registry = "registry.k8s.io/e2e-test-images/"

// Images returns those that the tests name. agnhost, busybox and the sample API server are the real programs.
// Busybox's web server stands in for httpd and nginx.
func Images(ctx context.Context) ([]image.Spec, error) {
	programs, source, err := program.Conformance(ctx)
	if err != nil {
		return nil, err
	}
	busybox, busyboxErr := sandbox.Busybox(ctx)
	etcd, etcdErr := program.Tool(ctx, "etcd")
	checkout, checkoutErr := program.Checkout()
	problems, testdata := []error{busyboxErr, etcdErr, checkoutErr}, filepath.Join(checkout, "integration", "internal", "conformance", "testdata")
	debian := func(name, from string) string {
		path, err := sandbox.Packaged(ctx, name, from)
		problems = append(problems, err)
		return path
	}
	upstream := func(path string) string { return filepath.Join(source, "test", "images", path) }

	busybox.Reference, busybox.Cmd, busybox.Files["/etc"] = registry+"busybox:1.37.0-1", []string{"sh"}, testdata+"/etc"
	// The shell of Debian's busybox drops variables with a dash in their name, so a plain "sh" is bash. Other tests expect busybox's messages of /bin/sh.
	busybox.Files["/usr/bin/sh"] = debian("bash", "bash")
	dnsutils := derive(busybox, "jessie-dnsutils:1.7",
		map[string]string{"/usr/bin/dig": debian("dig", "bind9-dnsutils"), "/usr/bin/getent": debian("getent", "libc-bin")}, "sh")
	// Busybox's shell would also prefer its own nc to the one on the path.
	dnsutils.Links["/bin/sh"], dnsutils.Links["/bin/bash"] = "/usr/bin/sh", "/usr/bin/sh"
	agnhost := derive(dnsutils, "agnhost:2.56", map[string]string{
		"/agnhost": filepath.Join(programs, "agnhost"), "/usr/bin/curl": debian("curl", "curl"), "/usr/bin/nc": debian("nc.openbsd", "netcat-openbsd"),
		"/localhost.crt": upstream("agnhost/porter/localhost.crt"), "/localhost.key": upstream("agnhost/porter/localhost.key"),
	}, "pause")
	agnhost.Entrypoint, agnhost.Links["/agnhost-2"], agnhost.Links["/uploads"] = []string{"/agnhost"}, "agnhost", "tmp"

	all := []image.Spec{
		busybox, dnsutils, agnhost,
		{Reference: "registry.k8s.io/etcd:3.6.4-0", Files: map[string]string{"/usr/local/bin/etcd": etcd}},
		{Reference: registry + "sample-apiserver:1.29.2", Entrypoint: []string{"/server"}, Files: map[string]string{"/server": programs + "/sample-apiserver"}},
	}
	all = append(all, image.Spec{
		Reference: registry + "nonewprivs:1.3", Cmd: []string{"/nnp"}, Files: map[string]string{"/nnp": filepath.Join(programs, "nonewprivs")}, SetUID: "/nnp",
	})
	for _, name := range []string{"nautilus", "kitten"} {
		all = append(all, derive(agnhost, name+":1.7", map[string]string{"/data.json": upstream(name + "/html/data.json")}, "test-webserver"))
	}
	const pages = "/usr/local/apache2/htdocs"
	for _, name := range []string{"httpd:2.4.38-4", "httpd:2.4.39-4", "nginx:1.14-4", "nginx:1.15-4"} {
		// Images with the same content would be one image to the kubelet, which reports it by either name.
		files := map[string]string{"/tini": debian("tini-static", "tini"), pages: testdata + "/htdocs"}
		all = append(all, derive(busybox, name, files, "/tini", "--", "httpd", "-f", "-h", pages, "-r", name))
	}
	return all, errors.Join(problems...)
}

// derive returns base under another name, with more files and another default command.
func derive(base image.Spec, name string, files map[string]string, cmd ...string) image.Spec {
	maps.Copy(files, base.Files)
	return image.Spec{Reference: registry + name, Entrypoint: slices.Clone(base.Entrypoint), Cmd: cmd, Files: files, Links: maps.Clone(base.Links)}
}
