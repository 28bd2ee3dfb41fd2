package files

import (
	"bytes"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"simplecode/ipc"
)

// maxPathBytes is how far before its extension a path may start.
const maxPathBytes = 400

// ImagePaths returns the image files that a message names. A path may be quoted or escaped,
// as terminals write a dropped file, and may stand in Chinese text with no space around it.
func ImagePaths(folder, message string) []string {
	var paths []string
	for end := range extensionEnds(message) {
		for typed := range pathsEndingAt(message, end) {
			if path := Resolve(folder, typed); isImage(path) {
				if !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
				break
			}
		}
	}
	return paths
}

func extensionEnds(message string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for dot, r := range message {
			if r != '.' {
				continue
			}
			end := len(message) - len(strings.TrimLeftFunc(message[dot+1:], isASCIIAlphanumeric))
			switch strings.ToLower(message[dot+1 : end]) {
			case "png", "jpg", "jpeg", "gif", "webp":
				if !yield(end) {
					return
				}
			}
		}
	}
}

func isASCIIAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// pathsEndingAt yields each way to read the text before end as a path, the longest first.
func pathsEndingAt(message string, end int) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := message[max(0, end-maxPathBytes):end]
		text = text[strings.LastIndexByte(text, '\n')+1:]
		previous := ' '
		for start, r := range text {
			begins := previous >= utf8.RuneSelf || strings.ContainsRune(" \t\"'`@(<[:=,", previous)
			previous = r
			if begins && !yield(unescape(text[start:])) {
				return
			}
		}
	}
}

func unescape(typed string) string {
	if address, err := url.Parse(typed); err == nil && address.Scheme == "file" {
		return address.Path
	}
	if words, err := shellquote.Split(typed); err == nil && len(words) == 1 && strings.Contains(typed, `\`) {
		return words[0]
	}
	return typed
}

// isImage checks the file's content, so that a message that names a broken image can still be sent.
func isImage(path string) bool {
	const signatureBytes = 16
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	head, err := readUpTo(path, signatureBytes)
	return err == nil && ImageFormat(head) != ""
}

// ImageFormat returns png, jpeg, gif or webp for data that starts as such an image does, and otherwise "".
// http.DetectContentType knows the same signatures, but sc does not link net/http.
func ImageFormat(data []byte) string {
	has := func(offset int, signature string) bool {
		return bytes.HasPrefix(data[min(offset, len(data)):], []byte(signature))
	}
	switch {
	case has(0, "\x89PNG\r\n\x1a\n"):
		return "png"
	case has(0, "\xff\xd8\xff"):
		return "jpeg"
	case has(0, "GIF87a"), has(0, "GIF89a"):
		return "gif"
	case has(0, "RIFF") && has(8, "WEBPVP"):
		return "webp"
	}
	return ""
}

func readUpTo(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

// ReadImages loads images for one message.
func ReadImages(paths []string) ([]ipc.Image, error) {
	var images []ipc.Image
	room := ipc.MaxImageBytes
	for _, path := range paths {
		data, err := readUpTo(path, room+1)
		if err != nil {
			return nil, err
		}
		room -= len(data)
		if room < 0 {
			return nil, ipc.Errorf(ipc.CodeUsage, "%s takes the message over its limit of %d MiB of images; shrink it, or send fewer", path, ipc.MaxImageBytes>>20)
		}
		images = append(images, ipc.Image{Name: filepath.Base(path), Data: data})
	}
	return images, nil
}
