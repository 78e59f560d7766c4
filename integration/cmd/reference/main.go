// Reference writes the manual's pages on commands and fields, from the commands' help and the CRDs.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: reference CRD-FOLDER OUTPUT-FOLDER")
		os.Exit(2)
	}
	fields, err := fieldsPage(os.Args[1])
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(os.Args[2], "fields.md"), []byte(fields), 0o644),
			os.WriteFile(filepath.Join(os.Args[2], "commands.md"), []byte(commandsPage()), 0o644),
		)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// cell makes text fit a table's cell.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace(strings.Join(strings.Fields(text), " "))
}
