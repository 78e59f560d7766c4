package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"filippo.io/age"

	"berth.dev/berth/service/internal/store/restorehold"
)

// The file was written by the first release. It is never to be written again.
func TestFormat1OpensForEver(t *testing.T) {
	file, err := os.ReadFile("testdata/format-1.berth")
	must(t, err)
	got, summary, err := read(file)
	must(t, err)
	equal(t, "content", sample(), got)
	equal(t, "summary", Summary{Objects: 4, Bytes: 86, Checksum: "db5f3329673ded9ae3439f67e946ca2fc5594937847a2521ac3d143c5550bba3"}, summary)
}

func TestWriteSetsTheFormatAndDropsTheHold(t *testing.T) {
	given := sample()
	given.Header.Format, given.Header.Record.Hold = 0, &restorehold.Hold{Name: "undo"}
	var file bytes.Buffer
	written, err := Write(&file, testKey, given.Header, given.each)
	must(t, err)
	got, summary, err := read(file.Bytes())
	must(t, err)
	equal(t, "content", sample(), got)
	equal(t, "summary", written, summary)
	equal(t, "work factor", true, bytes.Contains(file.Bytes()[:64], []byte(" 14\n")))

	_, err = Read(&file, testKey+"!", got.start, got.visit)
	equal(t, "another key", "WrongKey", reason(err))
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	const a, b = `{"key":"/a","value":"YQ=="}` + "\n", `{"key":"/b","value":"Yg=="}` + "\n"
	pack := func(lines string) []byte { return seal(t, zip(t, lines)) }
	whole := ended(headerLine + a + b)
	stranger, err := age.GenerateX25519Identity()
	must(t, err)

	for name, c := range map[string]struct {
		file         []byte
		reason, says string
	}{
		"no bytes":        {nil, "BackupDamaged", "cut short"},
		"half an intro":   {[]byte(ageIntro[:9]), "BackupDamaged", "cut short"},
		"a byte too many": {append(pack(whole), 0), "BackupDamaged", "altered"},
		"a web page":      {[]byte("<html>private</html>"), "ForeignBackup", "not encrypted with age"},
		"another's age": {
			through(t, whole, func(w io.Writer) (io.WriteCloser, error) { return age.Encrypt(w, stranger.Recipient()) }), "ForeignBackup", "not in the way",
		},
		"a costly factor":  {bytes.Replace(pack(whole), []byte(" 1\n"), []byte(" 16\n"), 1), "ForeignBackup", "not in the way"},
		"no gzip":          {seal(t, "private"), "ForeignBackup", "something else"},
		"other lines":      {pack("private\n"), "ForeignBackup", "something else"},
		"another kind":     {pack(`{"kind":"private","format":1}` + "\n"), "ForeignBackup", "something else"},
		"a newer format":   {pack(`{"kind":"berth-backup","format":2,"keys":"of another shape"}` + "\n"), "BackupTooNew", "format 2"},
		"a bad header":     {pack(ended(`{"kind":"berth-backup","format":1,"keys":"private"}` + "\n")), "BackupDamaged", "not a header"},
		"a hold":           {pack(ended(`{"kind":"berth-backup","format":1,"record":{"hold":{}}}` + "\n")), "BackupDamaged", "not a header"},
		"a long header":    {pack(ended(strings.Repeat(" ", maxHeaderBytes) + headerLine)), "BackupDamaged", "longer than 2 MiB"},
		"a long line":      {pack(ended(headerLine + strings.Repeat(" ", maxLineBytes) + a)), "BackupDamaged", "longer than 16 MiB"},
		"no entry":         {pack(ended(headerLine + a + "private\n")), "BackupDamaged", "line 3 is not an entry"},
		"keys descend":     {pack(ended(headerLine + b + a)), "BackupDamaged", "ascending"},
		"a key twice":      {pack(ended(headerLine + a + a)), "BackupDamaged", "ascending"},
		"a key outside":    {pack(ended(headerLine + `{"key":"0/private"}` + "\n")), "BackupDamaged", "slash"},
		"a negative lease": {pack(ended(headerLine + `{"key":"/a","ttl":-1}` + "\n")), "BackupDamaged", "negative"},
		"no last line":     {pack(headerLine + a), "BackupDamaged", "cut short"},
		"a changed value":  {pack(strings.Replace(whole, "YQ", "Yg", 1)), "BackupDamaged", "checksum"},
		"a wrong count":    {pack(strings.Replace(whole, `"objects":2`, `"objects":3`, 1)), "BackupDamaged", "checksum"},
		"a line after":     {pack(whole + b), "BackupDamaged", "follows its last line"},
		"a byte after":     {pack(whole + " "), "BackupDamaged", "follows its last line"},
		"bytes after gzip": {seal(t, zip(t, whole)+"private"), "BackupDamaged", "altered"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := read(c.file)
			equal(t, "reason", c.reason, reason(err))
			if !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "private") {
				t.Errorf("want %q, and nothing of the file, in: %v", c.says, err)
			}
		})
	}
}

func TestErrorsOfOthersPassThrough(t *testing.T) {
	// This one is easily taken for a file that was cut short.
	given, file := io.ErrUnexpectedEOF, seal(t, zip(t, sample().lines(t)))
	same := func(what string, err error) {
		t.Helper()
		equal(t, fmt.Sprintf("%s gives its own error, not %v", what, err), true, errors.Is(err, given) && err.Error() == given.Error())
	}
	var got backup
	for size := range len(file) + 1 {
		_, err := Read(io.MultiReader(bytes.NewReader(file[:size]), iotest.ErrReader(given)), testKey, got.start, got.visit)
		same("the reader", err)
	}
	_, err := Read(bytes.NewReader(file), testKey, func(Header) error { return given }, got.visit)
	same("start", err)
	_, err = Read(bytes.NewReader(file), testKey, got.start, func(Entry) error { return given })
	same("visit", err)

	var unfinished bytes.Buffer
	_, err = Write(&unfinished, testKey, Header{}, func(func(Entry) error) error { return given })
	same("entries", err)
	_, _, err = read(unfinished.Bytes())
	equal(t, "what a failed write leaves", "BackupDamaged", reason(err))
}

func TestWriteRefusesWhatReadWould(t *testing.T) {
	for name, entries := range map[string][]Entry{
		"keys descend":  {{Key: []byte("/b")}, {Key: []byte("/a")}},
		"a key outside": {{Key: []byte("a")}},
		"a long line":   {{Key: []byte("/a"), Value: make([]byte, maxLineBytes*3/4)}},
	} {
		_, err := writeLines(io.Discard, Header{}, backup{Entries: entries}.each)
		equal(t, name, "BackupFailed", reason(err))
	}
}

func TestTotalIsLimited(t *testing.T) {
	tally := newTally()
	tally.room = 3
	must(t, tally.addLine([]byte("{}\n"), maxLineBytes))
	equal(t, "error", "it is larger than 16 GiB", fmt.Sprint(tally.addLine([]byte("\n"), maxLineBytes)))
}
