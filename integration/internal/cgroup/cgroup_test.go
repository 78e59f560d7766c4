package cgroup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestPlace(t *testing.T) {
	const v2 = "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	tests := map[string]struct {
		mounts, own string
		// controls maps v2 groups to their cgroup.subtree_control.
		controls map[string]string
		want     Group
		wantErr  string
	}{
		"hybrid counts as v1, with joint and named hierarchies": {
			mounts: "1 0 0:1 / /sys/fs/cgroup rw - tmpfs tmpfs rw\n" +
				"2 1 0:2 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n" +
				"3 1 0:3 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
				"4 1 0:4 / /sys/fs/cgroup/systemd rw - cgroup cgroup rw,xattr,name=systemd\n",
			own:  "3:rdma:/\n2:cpu,cpuacct:/\n1:name=systemd:/job\n0::/job\n",
			want: Group{Dirs: []string{"/sys/fs/cgroup/cpu,cpuacct/new", "/sys/fs/cgroup/systemd/job/new"}},
		},
		"v1 in a container that sees only its subtree": {
			mounts: "3 1 0:3 /docker/abc /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
			own:    "1:memory:/docker/abc/job\n",
			want:   Group{Dirs: []string{"/sys/fs/cgroup/memory/job/new"}},
		},
		"v2 takes the nearest ancestor that passes on enough": {
			mounts: v2,
			own:    "0::/a/b/c\n",
			controls: map[string]string{
				"": "cpuset cpu memory pids", "/a": "cpu memory pids", "/a/b": "cpuset memory pids", "/a/b/c": "",
			},
			want: Group{Dirs: []string{"/sys/fs/cgroup/a/new"}, Unified: true},
		},
		"v2 from the root group": {
			mounts: v2, own: "0::/\n", controls: map[string]string{"": "cpu memory pids\n"},
			want: Group{Dirs: []string{"/sys/fs/cgroup/new"}, Unified: true},
		},
		"v2 without delegation": {
			mounts: v2, own: "0::/a\n", controls: map[string]string{"": "memory pids", "/a": ""},
			wantErr: "Delegate=yes",
		},
		"nothing mounted": {own: "0::/\n", wantErr: "mount them"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			machine := fstest.MapFS{
				"proc/self/mountinfo": {Data: []byte(test.mounts)},
				"proc/self/cgroup":    {Data: []byte(test.own)},
			}
			for group, control := range test.controls {
				machine["sys/fs/cgroup"+group+"/cgroup.subtree_control"] = &fstest.MapFile{Data: []byte(control)}
			}
			got, err := Place(machine, "new")
			if (err != nil) != (test.wantErr != "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
				t.Errorf("got error %v, want %q", err, test.wantErr)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRemoveTakesNestedGroupsAndSparesOthers(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"/own/kubepods/pod", "/other"} {
		if err := os.MkdirAll(root+dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := (Group{Dirs: []string{root + "/gone", root + "/own"}}).Remove(t.Context()); err != nil {
		t.Fatal(err)
	}
	left, _ := filepath.Glob(root + "/*")
	if diff := cmp.Diff([]string{root + "/other"}, left); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
