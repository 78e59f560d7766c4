package address

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestParse(t *testing.T) {
	for given, want := range map[v1alpha1.S3]Address{
		{Bucket: "b"}: {"", "us-east-1", "b"},
		{Bucket: " s3://b/\n", Region: " EU-West-1\r\n"}:            {"", "eu-west-1", "b"},
		{Bucket: "b", Endpoint: " S3.Example.com\n", Region: "GRA"}: {"https://s3.example.com", "GRA", "b"},
		{Bucket: "b", Endpoint: "minio.storage:9000"}:               {"https://minio.storage:9000", "us-east-1", "b"},
		{Bucket: "b", Endpoint: "HTTP://[2001:db8::1]:9000/S3//"}:   {"http://[2001:db8::1]:9000/S3", "us-east-1", "b"},
	} {
		got, err := Parse(given)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%+v: %v (-want +got):\n%s", given, err, diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for given, want := range map[v1alpha1.S3]string{
		{Bucket: "b", Endpoint: "ftp://example.com"}:              "s3.endpoint is not a server's URL",
		{Bucket: "b", Endpoint: "example.com/b/"}:                 "s3.endpoint ends with the bucket's name",
		{Bucket: "b", Endpoint: "https://"}:                       "s3.endpoint is not a server's URL",
		{Bucket: "b", Endpoint: "example.com/?token=private"}:     "s3.endpoint is not a server's URL",
		{Bucket: "b", Endpoint: "https://me:private@example.com"}: "s3.endpoint holds credentials",
		{Bucket: "b", Endpoint: "http://169.254.0.1"}:             "s3.endpoint is a link-local",
		{Bucket: "b", Region: "example.com/"}:                     "s3.region",
		{Bucket: "b/folder"}:                                      "s3.bucket",
		{Bucket: " "}:                                             "s3.bucket",
		{Bucket: "b", Prefix: "a/../b"}:                           "s3.prefix",
		{Bucket: "b", Prefix: "a\nb"}:                             "s3.prefix",
	} {
		if _, err := Parse(given); err == nil || !strings.HasPrefix(err.Field+" "+err.Detail, want) || strings.Contains(fmt.Sprint(err), "private") {
			t.Errorf("%+v: want %q, got %v", given, want, err)
		}
	}
}

func TestLocation(t *testing.T) {
	for _, c := range [][2]string{{"", "team/f"}, {"/", "team/f"}, {"a", "a/team/f"}, {" /a//b/\n", "a/b/team/f"}, {"./a", "a/team/f"}} {
		prefix, want := c[0], c[1]
		if got := Location(v1alpha1.S3{Prefix: prefix}, "team", "f"); got != want {
			t.Errorf("prefix %q gives %q, want %q", prefix, got, want)
		}
	}
}
