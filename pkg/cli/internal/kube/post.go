package kube

import (
	"context"
	"encoding/json"
)

// PostPath sends an object that the server answers and does not store, such as a TokenReview, and decodes the answer into it.
func (c *Cluster) PostPath(ctx context.Context, path string, object any) error {
	question, err := json.Marshal(object)
	if err != nil {
		return err
	}
	answer, err := c.paths.Post().AbsPath(path).SetHeader("Content-Type", "application/json").Body(question).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, object)
}
