package bucket

import (
	"context"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// forAnyServer changes the SDK's requests so that more servers than Amazon's plain buckets take them.
func forAnyServer(stack *middleware.Stack) error {
	// Google rewrites Accept-Encoding before it checks the signature. The transport asks for no compression anyway.
	_, _ = stack.Finalize.Remove("DisableAcceptEncodingGzip")
	// It also refuses the parameter by which the SDK names the operation.
	err := stack.Build.Add(middleware.BuildMiddlewareFunc("DropOperationName",
		func(ctx context.Context, in middleware.BuildInput, next middleware.BuildHandler) (middleware.BuildOutput, middleware.Metadata, error) {
			if request, ok := in.Request.(*smithyhttp.Request); ok {
				query := request.URL.Query()
				query.Del("x-id")
				request.URL.RawQuery = query.Encode()
			}
			return next.HandleBuild(ctx, in)
		}), middleware.After)
	// A bucket with Object Lock refuses data without a checksum, and Content-MD5 is the one that every server knows.
	if id := stack.ID(); err == nil && (id == "PutObject" || id == "UploadPart") {
		return smithyhttp.AddContentChecksumMiddleware(stack)
	}
	return err
}
