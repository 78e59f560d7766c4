// Package cloudconfig reads the part of cloud-init's format that Cluster API's kubeadm bootstrap provider
// writes for a worker. The operator checks data with it before a host is claimed, and the agent runs the result.
// Its errors name keys and paths, and never quote content, which holds a token.
package cloudconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/yamllimit"
)

// MaxBytes bounds the data, so that it fits a Secret again when it is sent to an agent.
const MaxBytes = 256 << 10

// Where the kubeadm bootstrap provider puts kubeadm's configuration, and the mark of a join that worked.
const (
	JoinConfigPath = "/run/kubeadm/kubeadm-join-config.yaml"
	SuccessPath    = "/run/cluster-api/bootstrap-success.complete"
)

// Config is what is to be done to a machine, in this order.
type Config struct {
	// BootScript is bootcmd, for sh.
	BootScript string
	Files      []File
	// Script is runcmd, for sh.
	Script string
}

// Parse returns what data asks of an instance, or an error that completes "the bootstrap data …".
func Parse(data string, instance Instance) (config Config, err error) {
	if len(data) > MaxBytes {
		return Config{}, fmt.Errorf("is longer than %d KiB", MaxBytes>>10)
	}
	text := strings.TrimLeft(strings.ReplaceAll(data, "\r\n", "\n"), "\ufeff \t\n")
	if first, rest, _ := strings.Cut(text, "\n"); strings.EqualFold(strings.Join(strings.Fields(first), ""), "##template:jinja") {
		if text, err = render(rest, instance); err != nil {
			return Config{}, err
		}
	}
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), "#cloud-config") {
		return Config{}, errors.New("does not begin with #cloud-config, the one format that the agent runs")
	}
	var document map[string]yaml.Node
	if _, err := yamllimit.Settings.Check([]byte(text)); errors.Is(err, yamllimit.ErrTooLarge) {
		return Config{}, fmt.Errorf("is %w", err)
	} else if err != nil || yaml.Unmarshal([]byte(text), &document) != nil {
		return Config{}, errors.New("is not a YAML map")
	}
	if err := onlyKeys(document, "", "bootcmd", "write_files", "runcmd"); err != nil {
		return Config{}, err
	}
	if config.BootScript, err = script("bootcmd", document["bootcmd"]); err != nil {
		return Config{}, err
	}
	if config.Script, err = script("runcmd", document["runcmd"]); err != nil {
		return Config{}, err
	}
	if config.Files, err = files(document["write_files"]); err != nil {
		return Config{}, err
	}
	if !slices.ContainsFunc(config.Files, func(f File) bool { return f.Path == JoinConfigPath }) {
		return Config{}, fmt.Errorf("does not write %s; only workers of the kubeadm bootstrap provider are supported", JoinConfigPath)
	}
	return config, nil
}

// onlyKeys passes over a key with no value, since that asks for nothing.
func onlyKeys(fields map[string]yaml.Node, prefix string, supported ...string) error {
	var others []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := fields[name]; !slices.Contains(supported, name) && value.ShortTag() != "!!null" {
			others = append(others, fmt.Sprintf("%.64q", prefix+name))
		}
	}
	if len(others) == 0 {
		return nil
	}
	return fmt.Errorf("has the key %s, which the agent does not support; it supports %s",
		strings.Join(others[:min(len(others), 5)], " and "), strings.Join(supported, ", "))
}

// script makes one program of the commands, as cloud-init does: a text is a line of shell, and a list is a command's words.
func script(key string, commands yaml.Node) (string, error) {
	var entries []yaml.Node
	if !commands.IsZero() && commands.Decode(&entries) != nil {
		return "", fmt.Errorf("has a %s that is not a list", key)
	}
	var text strings.Builder
	for i, entry := range entries {
		var line string
		var words []string
		if entry.Decode(&line) != nil && entry.Decode(&words) != nil {
			return "", fmt.Errorf("has a %s[%d] that is neither a text nor a list of words", key, i)
		}
		for _, word := range words {
			text.WriteString("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
		}
		text.WriteString(line + "\n")
	}
	return text.String(), nil
}
