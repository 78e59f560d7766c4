package cloudconfig

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzParse(f *testing.F) {
	f.Add("#cloud-config\n" + joins + "- {path: /a/../b, permissions: '0600', owner: ann, append: true, encoding: gz+b64, content: " + packed([]byte("c")) + "}")
	f.Add("## template: jinja\n#cloud-config\n" + joins + "bootcmd: &a [[a, 'b c']]\nruncmd: ['{{ v1.instance_id }} {% raw %}{{.Go}}{% endraw %}', *a]")
	f.Fuzz(func(t *testing.T, data string) {
		instance := Instance{Hostname: "node", ID: "id", ProviderID: "berth://p"}
		config, err := Parse(data, instance)
		if err != nil {
			if len(err.Error()) > 4096 {
				t.Fatalf("the error has %d bytes", len(err.Error()))
			}
			return
		}
		for _, file := range config.Files {
			if !path.IsAbs(file.Path) || file.Path != path.Clean(file.Path) || file.Mode != file.Mode.Perm() {
				t.Fatalf("accepted the file %q with mode %v", file.Path, file.Mode)
			}
		}
		if !slices.ContainsFunc(config.Files, func(f File) bool { return f.Path == JoinConfigPath }) {
			t.Fatal("accepted data that joins nothing")
		}
		if windows := "\ufeff" + strings.ReplaceAll(data, "\n", "\r\n"); len(windows) <= MaxBytes && !strings.Contains(data, "\r") {
			again, err := Parse(windows, instance)
			if diff := cmp.Diff(config, again); diff != "" {
				t.Fatalf("as Windows saves it: %v\n%s", err, diff)
			}
		}
	})
}
