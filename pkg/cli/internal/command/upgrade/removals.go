package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/cli/internal/inside"
)

const (
	deprecatedSeries = "apiserver_requested_deprecated_apis"
	labelPattern     = `(\w+)="((?:[^"\\]|\\.)*)",?`
)

var (
	label  = regexp.MustCompile(labelPattern)
	sample = regexp.MustCompile(`^\{(?P<labels>(?:` + labelPattern + `)*)\} +(?P<value>\S+)(?: +-?\d+)?$`)
)

// removal is an API that clients have asked for, and the release that stops serving it.
type removal struct{ apiVersion, resource, release string }

func readRemovals(ctx context.Context, api *inside.Client, target string) ([]removal, error) {
	metrics, err := api.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Do(ctx).Raw()
	if err != nil {
		return nil, api.Explain(err)
	}
	return parseRemovals(string(metrics), target)
}

// parseRemovals fails on what it cannot read, since an empty result tells the user to go ahead.
func parseRemovals(metrics, target string) ([]removal, error) {
	var removals []removal
	recognized := false
	for line := range strings.Lines(metrics) {
		recognized = recognized || strings.HasPrefix(line, "apiserver_")
		if !strings.HasPrefix(line, deprecatedSeries+"{") {
			continue
		}
		labels, value, err := parseSample(strings.TrimSpace(strings.TrimPrefix(line, deprecatedSeries)))
		if err != nil {
			return nil, err
		}
		// An API can be deprecated with no plan to remove it.
		if removed := labels["removed_release"]; value != 0 && removed != "" && kubeversion.Compare(removed, target) <= 0 {
			removals = append(removals, removal{
				apiVersion: strings.TrimPrefix(labels["group"]+"/"+labels["version"], "/"),
				resource:   strings.TrimSuffix(labels["resource"]+"/"+labels["subresource"], "/"),
				release:    removed,
			})
		}
	}
	if !recognized {
		return nil, errors.New("the tenant's /metrics holds no series of an API server")
	}
	slices.SortFunc(removals, func(a, b removal) int {
		return cmp.Or(kubeversion.Compare(a.release, b.release), cmp.Compare(a.apiVersion, b.apiVersion), cmp.Compare(a.resource, b.resource))
	})
	return slices.Compact(removals), nil
}

// parseSample reads what follows a series' name. Label values keep their escapes, so each stays on one line.
func parseSample(text string) (map[string]string, float64, error) {
	unreadable := fmt.Errorf("the tenant's /metrics has a line of %s that cannot be read", deprecatedSeries)
	match := sample.FindStringSubmatch(text)
	if match == nil {
		return nil, 0, unreadable
	}
	value, err := strconv.ParseFloat(match[sample.SubexpIndex("value")], 64)
	if err != nil {
		return nil, 0, unreadable
	}
	labels := map[string]string{}
	for _, pair := range label.FindAllStringSubmatch(match[sample.SubexpIndex("labels")], -1) {
		labels[pair[1]] = pair[2]
	}
	return labels, value, nil
}
