package files

import (
	"net/http"
	"strings"
	"testing"
)

func TestImageFormatAgreesWithTheWorkersSniffing(t *testing.T) {
	for _, data := range []string{"\x89PNG\r\n\x1a\nrest", "\xff\xd8\xff\xe0", "GIF87a", "GIF89a..", "RIFF1234WEBPVP8 ", "RIFF1234WAVEfmt ", "GIF is a format"} {
		for length := range len(data) + 1 {
			want, isImage := strings.CutPrefix(http.DetectContentType([]byte(data[:length])), "image/")
			if got := ImageFormat([]byte(data[:length])); isImage && got != want || !isImage && got != "" {
				t.Errorf("%q is %q, want %q", data[:length], got, want)
			}
		}
	}
}
