package cloudconfig

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const joins = "write_files:\n- {path: " + JoinConfigPath + "}\n"

var joinFile = File{Path: JoinConfigPath, Mode: 0o644}

func packed(content []byte) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write(content)
	_ = zipper.Close()
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

func TestParse(t *testing.T) {
	const head = "## template: jinja\n#cloud-config\n"
	for name, c := range map[string]struct {
		data string
		want Config
	}{
		"commands are lines or words": {
			head + joins + "bootcmd: [sync]\nruncmd:\n- a && b\n- [echo, \"it's $HOME\", 1]\n",
			Config{BootScript: "sync\n", Files: []File{joinFile}, Script: "a && b\n'echo' 'it'\\''s $HOME' '1' \n"},
		},
		"as Windows saves it":          {"\ufeff" + strings.ReplaceAll(head+joins, "\n", "\r\n"), Config{Files: []File{joinFile}}},
		"an empty key asks nothing":    {head + joins + "users:\nbootcmd:\n", Config{Files: []File{joinFile}}},
		"braces are text but in Jinja": {"#cloud-config\n" + joins + "runcmd: ['echo {{ x }}']", Config{Files: []File{joinFile}, Script: "echo {{ x }}\n"}},
		"a raw block may be empty":     {head + joins + "runcmd: ['a{% raw %}{% endraw %}b']", Config{Files: []File{joinFile}, Script: "ab\n"}},
		"variables name the machine": {
			head + joins + `runcmd: ['{{ ds.meta_data.local_hostname }} {{v1.instance_id}} {{ ds.meta_data["provider-id"] }} {% raw %}{{.Go}}{% endraw %}']`,
			Config{Files: []File{joinFile}, Script: "node id berth://p {{.Go}}\n"},
		},
		"files": {
			head + joins + "- {path: /a/../b, content: x, permissions: '0600', owner: 'www:www', append: true}\n" +
				"- {path: /c, content: 'aG k=', encoding: Base64, owner: 'root:root', permissions: 0755}\n" +
				"- {path: /d, content: " + packed([]byte("hi")) + ", encoding: gzip+base64}\n",
			Config{Files: []File{
				joinFile, {Path: "/b", Content: []byte("x"), Mode: 0o600, Owner: "www:www", Append: true},
				{Path: "/c", Content: []byte("hi"), Mode: 0o755}, {Path: "/d", Content: []byte("hi"), Mode: 0o644},
			}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Parse(c.data, Instance{Hostname: "node", ID: "id", ProviderID: "berth://p"})
			if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestRefusalsNameTheCauseAndNoContent(t *testing.T) {
	const head = "## template: jinja\n#cloud-config\n" + joins
	for says, data := range map[string]string{
		`key "ntp" and "users"`:         head + "users: [{name: hidden}]\nntp: {enabled: true}",
		`key "write_files[1].source"`:   head + "- {path: /a, source: hidden}",
		"#cloud-config":                 `{"ignition": "hidden"}`,
		"not a YAML map":                head + "hidden: [",
		"runcmd that is not a list":     head + "runcmd: hidden",
		"runcmd[1]":                     head + "runcmd: [a, {hidden: b}]",
		"write_files[1].path":           head + "- {path: hidden}",
		"write_files[1].permissions":    head + "- {path: /a, permissions: '4755'}",
		`encoding "hex"`:                head + "- {path: /a, encoding: hex, content: hidden}",
		"not valid gzip":                head + "- {path: /a, encoding: gzip, content: hidden}",
		"past 16 MiB":                   head + "- {path: /a, encoding: gz+b64, content: " + packed(make([]byte, maxFileBytes+1)) + "}",
		`Jinja "ds.meta_data.region"`:   head + "runcmd: ['{{ ds.meta_data.region }}']",
		`Jinja "if"`:                    head + "{% if hidden %}",
		`Jinja "{{"`:                    head + strings.Repeat("{{ {%raw%}hidden{%endraw%}", 9000),
		`Jinja "raw"`:                   head + strings.Repeat("{% raw %}", 28000),
		"is too large":                  head + "- {path: /a, content: &a " + strings.Repeat("hidden", 4500) + "}\nruncmd: [" + strings.Repeat("*a, ", 5000) + "]",
		"longer than 256 KiB":           head + strings.Repeat("#", MaxBytes),
		"does not write /run/kubeadm/k": "#cloud-config\nruncmd: [hidden]",
	} {
		if _, err := Parse(data, Instance{}); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("want an error with %q, got %v", says, err)
		}
	}
}
