package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
)

// ClusterAPIVersion must match the module in integration/tools/clusterapi.
const ClusterAPIVersion = "1.14.2"

// Tools returns a folder with the programs that the module integration/tools/<name> lists as its tools.
func Tools(ctx context.Context, name string) (string, error) {
	return buildOnce(ctx, filepath.Join("tools", name), "tool")
}

// ToolSource returns the source of a module that integration/tools/<name> requires.
func ToolSource(ctx context.Context, name, module string) (string, error) {
	return ModuleDir(ctx, filepath.Join("integration", "tools", name), module)
}

// ModuleDir returns the source of a module that the go.mod in a folder of the checkout requires.
func ModuleDir(ctx context.Context, folder, module string) (string, error) {
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	return moduleDir(ctx, filepath.Join(checkout, folder), module)
}

func moduleDir(ctx context.Context, dir, module string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	cmd.Dir = dir
	out, err := cmd.Output()
	var found struct{ Dir string }
	if err := errors.Join(err, json.Unmarshal(out, &found)); err != nil {
		return "", fmt.Errorf("download %s: %w\n%s", module, err, out)
	}
	return found.Dir, nil
}
