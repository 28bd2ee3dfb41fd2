package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"simplecode/ipc"
)

// WithImages returns an earlier message in a form that attaches its images again. The terminal attaches
// the files that a message names, so one that names none, as from the sidebar, gets the stored paths.
func WithImages(folder, message string, stored []string) string {
	if len(stored) == 0 || len(ImagePaths(folder, message)) > 0 {
		return message
	}
	return appendPaths(message, stored)
}

// WithImagesSaved is WithImages for images that are stored nowhere. It writes those that the message does not name to temporary files.
func WithImagesSaved(folder, message string, images []ipc.Image) (string, error) {
	named := ImagePaths(folder, message)
	var saved []string
	for _, image := range images {
		if slices.ContainsFunc(named, func(path string) bool { return filepath.Base(path) == image.Name }) {
			continue
		}
		file, err := os.CreateTemp("", "sc-image-*."+ImageFormat(image.Data))
		if err == nil {
			_, err = file.Write(image.Data)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			return appendPaths(message, saved), err
		}
		saved = append(saved, file.Name())
	}
	return appendPaths(message, saved), nil
}

func appendPaths(message string, paths []string) string {
	if message != "" && len(paths) > 0 {
		message += "\n"
	}
	return message + shellquote.Join(paths...)
}
