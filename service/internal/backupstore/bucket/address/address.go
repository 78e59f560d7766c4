// Package address says where a bucket is, and where in it a backup goes. It makes no request.
package address

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/dialguard"
)

const defaultRegion = "us-east-1"

var (
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	regionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)
)

// Address is a bucket's, in its normal form.
type Address struct {
	// Endpoint is empty for Amazon's.
	Endpoint, Region, Bucket string
}

func (a Address) String() string {
	return fmt.Sprintf("bucket %s at %s", a.Bucket, cmp.Or(a.Endpoint, "Amazon S3 in "+a.Region))
}

// Location joins a bucket's prefix and further parts, with one slash between each two and none around them.
func Location(bucket v1alpha1.S3, parts ...string) string {
	return strings.TrimPrefix(path.Join("/", strings.TrimSpace(bucket.Prefix), path.Join(parts...)), "/")
}

// Parse checks all that needs no Secret. Its error has the field's path under the destination.
func Parse(given v1alpha1.S3) (Address, *field.Error) {
	endpoint, err := parseEndpoint(strings.TrimSpace(given.Endpoint))
	a := Address{
		Endpoint: endpoint,
		Region:   cmp.Or(strings.TrimSpace(given.Region), defaultRegion),
		Bucket:   strings.Trim(strings.TrimPrefix(strings.TrimSpace(given.Bucket), "s3://"), "/"),
	}
	// Other servers may tell letter case apart.
	if endpoint == "" {
		a.Region = strings.ToLower(a.Region)
	}
	switch prefix := strings.TrimSpace(given.Prefix); {
	case err != nil:
		return Address{}, refuse("endpoint", "%v", err)
	case !regionName.MatchString(a.Region):
		return Address{}, refuse("region", "%q is not a region; write one such as eu-west-1", given.Region)
	case !bucketName.MatchString(a.Bucket):
		return Address{}, refuse("bucket", "%q is not a bucket's name; give the name alone, and any folder as prefix", given.Bucket)
	case strings.HasSuffix(endpoint, "/"+a.Bucket) && !strings.HasSuffix(endpoint, "//"+a.Bucket):
		return Address{}, refuse("endpoint", "ends with the bucket's name, which would become a folder in the bucket; give the server's URL alone")
	case strings.Contains(prefix, "..") || strings.ContainsFunc(prefix, unicode.IsControl):
		return Address{}, refuse("prefix", `%q holds ".." or a control character; write a plain folder such as backups/prod`, given.Prefix)
	}
	return a, nil
}

func refuse(name, format string, args ...any) *field.Error {
	return field.Invalid(field.NewPath("s3", name), field.OmitValueType{}, fmt.Sprintf(format, args...))
}

// parseEndpoint does not quote what it refuses, which may hold a password.
func parseEndpoint(given string) (string, error) {
	if given == "" {
		return "", nil
	} else if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	u, err := url.Parse(given)
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("is not a server's URL; write one such as https://s3.example.com")
	case u.User != nil:
		return "", errors.New("holds credentials; put them in the Secret that credentialsSecretName names")
	}
	// Loopback is left to the dialer, which a test can replace.
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && dialguard.Forbidden(ip) && !ip.IsLoopback() {
		return "", errors.New("is a link-local, unspecified or metadata address, which Berth does not dial; give the server's own address")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}
