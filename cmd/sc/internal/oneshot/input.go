package oneshot

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/files"
	"simplecode/ipc"
)

// fillPrompt fills the prompt from the task and from piped input, which may be text or one image.
func fillPrompt(ctx context.Context, prompt *ipc.Prompt, task string) error {
	piped, err := readPiped(ctx)
	if err != nil {
		return err
	}
	if len(piped) > ipc.MaxPromptBytes-len(task) {
		return ipc.Errorf(ipc.CodeUsage, "the piped input is over the limit of %d MiB; pipe it through tail, or save it in the folder and name the file", ipc.MaxPromptBytes>>20)
	}
	if files.ImageFormat(piped) != "" {
		prompt.Images, piped = []ipc.Image{{Name: "the piped image", Data: piped}}, nil
	}
	piped, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), piped)
	if err != nil {
		return ipc.Errorf(ipc.CodeUsage, "the piped input is not text (%v); save it in the folder and name the file", err)
	}
	var parts []string
	for _, part := range []string{task, strings.TrimRight(strings.ReplaceAll(string(piped), "\r\n", "\n"), "\n")} {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	prompt.Text = strings.Join(parts, "\n\n")
	if prompt.Text == "" && prompt.Until != "" {
		prompt.Text = "Make this pass: " + prompt.Until
	}
	if prompt.Text == "" && prompt.Images == nil {
		return ipc.Errorf(ipc.CodeUsage, `there is no task; give one, as in sc "fix the tests", or pipe one in, or run sc at a terminal`)
	}
	return nil
}

// readPiped reads at most one byte past the limit.
func readPiped(ctx context.Context) ([]byte, error) {
	const explainAfter = 5 * time.Second
	if display.IsTerminal(os.Stdin) {
		return nil, nil
	}
	var piped []byte
	done := make(chan error, 1)
	go func() {
		var err error
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, ipc.MaxPromptBytes+1))
		done <- err
	}()
	for slow := time.After(explainAfter); ; {
		select {
		case err := <-done:
			if err != nil {
				return nil, ipc.Errorf(ipc.CodeUsage, "cannot read the piped input (%v); if there is none, add </dev/null", err)
			}
			return piped, nil
		case <-slow:
			fmt.Fprintln(os.Stderr, "sc: waiting for the piped input to end; if there is none, add </dev/null")
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
