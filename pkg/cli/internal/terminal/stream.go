package terminal

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Attached reports whether a reader or writer is a terminal.
func Attached(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// WriteData writes data exactly as it is to a file or pipe, and through Block to a terminal.
func WriteData(out io.Writer, data []byte) error {
	if Attached(out) {
		data = []byte(Block(string(data)))
	}
	_, err := out.Write(data)
	return err
}

// Color is an ANSI foreground color. All are equally long, so colored columns stay aligned.
type Color string

// The colors of good, doubtful, bad and neutral news.
const (
	Green  Color = "\x1b[32m"
	Yellow Color = "\x1b[33m"
	Red    Color = "\x1b[31m"
	Plain  Color = "\x1b[39m"
)

// Palette colors text. The zero value leaves it as it is.
type Palette struct{ enabled bool }

// PaletteFor returns a palette that colors only if out is a terminal and the user wants color.
func PaletteFor(out io.Writer) Palette {
	return Palette{enabled: Attached(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Paint returns text in the color.
func (p Palette) Paint(color Color, text string) string {
	if !p.enabled {
		return text
	}
	return string(color) + text + string(Plain)
}
