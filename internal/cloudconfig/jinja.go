package cloudconfig

import (
	"fmt"
	"regexp"
	"strings"
)

// Instance holds the values that a template may ask for.
type Instance struct {
	Hostname, ID, ProviderID string
}

var (
	// The last two choices match what is never closed, so that the search for its end happens once.
	jinja       = regexp.MustCompile(`(?s)\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}|\{\{-?\s*(.*?)\s*-?\}\}|\{%-?\s*(\w*)|(\{\{)`)
	dottedNames = strings.NewReplacer(`["`, ".", `['`, ".", `"]`, "", `']`, "", "-", "_")
)

// render fills in the variables that name the machine. Any other Jinja would come out wrong, and so is refused.
func render(text string, instance Instance) (string, error) {
	values := map[string]string{"hostname": instance.Hostname, "local_hostname": instance.Hostname, "instance_id": instance.ID, "provider_id": instance.ProviderID}
	var out strings.Builder
	for at := jinja.FindStringSubmatchIndex(text); at != nil; at = jinja.FindStringSubmatchIndex(text) {
		found := string(jinja.ExpandString(nil, "$1$2$3$4", text, at))
		value, known := values[strings.TrimPrefix(strings.TrimPrefix(dottedNames.Replace(found), "ds.meta_data."), "v1.")]
		if raw, expression := at[2] >= 0, at[4] >= 0; raw {
			value = found
		} else if !expression || !known {
			return "", fmt.Errorf("uses the Jinja %.64q, which the agent does not support; it knows raw blocks, "+
				"and hostname, local_hostname, instance_id and provider_id of ds.meta_data", found)
		}
		out.WriteString(text[:at[0]] + value)
		text = text[at[1]:]
	}
	return out.String() + text, nil
}
