//go:build apiserver

package service

import "testing"

func TestAPIChartKeepsANumericImageTag(t *testing.T) {
	expect(t, "berth:20300102", renderedPod(t, "image: {tag: 20300102}").Containers[0].Image)
}
