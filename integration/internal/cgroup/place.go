// Package cgroup gives a process tree control groups of its own, under cgroup v1
// or v2, without changing any group that exists.
package cgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const top = "/sys/fs/cgroup"

// delegated lists the v2 controllers that containers cannot start without.
var delegated = []string{"cpu", "memory", "pids"}

// Group is a control group in every hierarchy that containers use.
type Group struct {
	// Dirs holds one folder for each hierarchy.
	Dirs []string
	// Unified is true under cgroup v2. A machine that has both versions counts as v1.
	Unified bool
}

type mount struct {
	root, point string
	unified     bool
	options     []string
}

// Place decides where the caller's group called name belongs, and makes nothing.
// machine is the root of the file system.
//
// Under v1 that is below the caller's own groups, whose limits then apply. Under
// v2 a group with processes cannot pass controllers on, so it is below the
// caller's nearest ancestor that already does.
func Place(machine fs.FS, name string) (Group, error) {
	mountinfo, err := fs.ReadFile(machine, "proc/self/mountinfo")
	if err != nil {
		return Group{}, err
	}
	memberships, err := fs.ReadFile(machine, "proc/self/cgroup")
	if err != nil {
		return Group{}, err
	}
	mounts := parseMounts(string(mountinfo))

	var group Group
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		controller, _, _ := strings.Cut(fields[1], ",")
		for _, m := range mounts {
			own, visible := m.dir(fields[2])
			if visible && m.unified && m.point == top && controller == "" {
				parent, err := delegatingAncestor(machine, own)
				if err != nil {
					return Group{}, err
				}
				return Group{Dirs: []string{path.Join(parent, name)}, Unified: true}, nil
			}
			if visible && !m.unified && slices.Contains(m.options, controller) {
				group.Dirs = append(group.Dirs, path.Join(own, name))
				break
			}
		}
	}
	if len(group.Dirs) == 0 {
		return Group{}, errors.New("this process's control groups are not under " + top + "; mount them there")
	}
	return group, nil
}

func parseMounts(mountinfo string) []mount {
	var mounts []mount
	for line := range strings.Lines(mountinfo) {
		before, after, _ := strings.Cut(line, " - ")
		place, source := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(source) < 3 || !strings.HasPrefix(source[0], "cgroup") || !within(top, place[4]) {
			continue
		}
		mounts = append(mounts, mount{
			root: place[3], point: place[4], unified: source[0] == "cgroup2", options: strings.Split(source[2], ","),
		})
	}
	return mounts
}

// dir returns a group's folder. In a container, a mount may show only a subtree.
func (m mount) dir(group string) (dir string, visible bool) {
	return path.Join(m.point, strings.TrimPrefix(group, m.root)), within(m.root, group)
}

func within(dir, name string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

func delegatingAncestor(machine fs.FS, own string) (string, error) {
	for dir := own; within(top, dir); dir = path.Dir(dir) {
		control, err := fs.ReadFile(machine, path.Join(dir[1:], "cgroup.subtree_control"))
		if err != nil {
			return "", err
		}
		enabled := strings.Fields(string(control))
		if !slices.ContainsFunc(delegated, func(c string) bool { return !slices.Contains(enabled, c) }) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("no control group above %s passes on the controllers %s; "+
		"run this under `systemd-run --scope -p Delegate=yes`, or enable them in %s/cgroup.subtree_control",
		own, strings.Join(delegated, ", "), top)
}
