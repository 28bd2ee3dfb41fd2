package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simplecode/cmd/sc/internal/display"
	"simplecode/internal/places"
	"simplecode/internal/scrub"
	"simplecode/ipc"
)

// No error here quotes an argument, since a slip may have put the secret there.

func (a *app) forgetCommand() *cobra.Command {
	var text string
	var yes bool
	cmd := &cobra.Command{
		Use: "forget TURN|ASIDE... | forget --text TEXT", Short: "Take turns, or a text such as a pasted key, out of all that is kept",
		Example: `  sc memory forget 12 15
  sc memory forget --text -                   # asks for the text, so your shell's history does not get it
  sc memory forget --yes --text - < key.pem`,
		ValidArgsFunction: cobra.NoFileCompletions, PreRunE: a.refuseAgents,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var params ipc.ForgetParams
			switch hasText := cmd.Flags().Changed("text"); {
			case hasText == (len(args) > 0):
				err = ipc.Errorf(ipc.CodeUsage, "name turns by their numbers, or give one text in quotes with --text; see `sc memory forget --help`")
			case hasText:
				params.Text, err = readUnwantedText(text)
			default:
				params.Turns, params.Asides, err = parseTurns(args)
			}
			if err != nil {
				return err
			}
			return a.forget(cmd.Context(), params, yes)
		},
	}
	cmd.Flags().StringVar(&text, "text", "", "forget `TEXT` wherever it stands; - reads it from the terminal or from stdin")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) eraseCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "erase", Short: "Remove the folder's whole memory, and its safety copy", Args: cobra.NoArgs, PreRunE: a.refuseAgents,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.forget(cmd.Context(), ipc.ForgetParams{All: true}, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// refuseAgents also refuses an agent's command that has cleared its environment. The daemons check that too.
func (a *app) refuseAgents(cmd *cobra.Command, args []string) error {
	if err := refuseInsideAgent(cmd, args); err != nil {
		return err
	}
	return a.paths.RefuseAgents(os.Getpid())
}

func parseTurns(args []string) (turns []int, asides []string, err error) {
	for _, arg := range args {
		if name, ok := places.ParseAsideName(arg); ok {
			asides = append(asides, name)
			continue
		}
		turn, err := strconv.Atoi(arg)
		if err != nil || turn < 1 {
			return nil, nil, ipc.Errorf(ipc.CodeUsage, "turns are named by their numbers, which `sc memory log` lists; to forget a text, use --text")
		}
		turns = append(turns, turn)
	}
	return turns, asides, nil
}

// readUnwantedText returns the value of --text or, for "-", what the user types unseen or pipes in.
func readUnwantedText(text string) (string, error) {
	var data []byte
	var err error
	switch {
	case text != "-":
		data = []byte(text)
	case display.IsTerminal(os.Stdin):
		fmt.Fprint(os.Stderr, "The text to forget, on one line (it is not shown): ")
		data, err = term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(os.Stderr)
	default:
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), 2*scrub.MaxBytes))
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the text: %w", err)
	}
	if _, err := scrub.New(string(data)); err != nil {
		return "", ipc.Errorf(ipc.CodeUsage, "%v", err)
	}
	return string(data), nil
}

// forget shows what will go, asks, and has the worker do it.
func (a *app) forget(ctx context.Context, params ipc.ForgetParams, yes bool) (err error) {
	if params.Folder, err = a.folder(); err != nil {
		return err
	}
	if !exists(places.Dir(params.Folder)) && !exists(a.paths.State(params.Folder)) { // a worker would only create an empty memory
		return ipc.Errorf(ipc.CodeNotFound, "%s has no conversation; use -C for another folder", params.Folder)
	}
	session := ipc.NewSession(a.paths, ipc.SessionHandlers{})
	defer session.Close()
	session.WarnIfFrozen(params.Folder, display.Warn)

	params.Preview = true
	preview, err := ipc.Forget.Call(ctx, session, params)
	if err != nil {
		return err
	}
	if len(preview.Counts) > 0 {
		fmt.Println(strings.Join(display.ForgetPreview(params, preview), "\n"))
		if !yes {
			if err := confirmForgetting(params.Text != ""); err != nil {
				return err
			}
		}
	} else if params.Text == "" {
		fmt.Println(strings.Join(display.ForgetResult(params, preview), "\n"))
		return nil
	}
	params.Preview = false
	result, err := ipc.Forget.Call(ctx, session, params)
	if err != nil {
		return err
	}
	if len(result.Counts) == 0 {
		result.Counts = preview.Counts // the worker crashed at the very end, and the session has asked its successor
	}
	fmt.Println(strings.Join(display.ForgetResult(params, result), "\n"))
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// confirmForgetting asks at the terminal. If stdin may have carried the text, it opens the terminal itself.
func confirmForgetting(stdinMayBeUsed bool) error {
	terminal := os.Stdin
	if !display.IsTerminal(terminal) && stdinMayBeUsed && display.IsTerminal(os.Stdout) {
		if opened, err := os.Open("/dev/tty"); err == nil {
			defer opened.Close()
			terminal = opened
		}
	}
	if !display.IsTerminal(terminal) {
		return ipc.Errorf(ipc.CodeUsage, "nothing was forgotten, since there is no terminal to ask at; add --yes")
	}
	if !display.Confirm(terminal, os.Stderr, "It cannot be undone. Go on?") {
		return errors.New("nothing was forgotten")
	}
	return nil
}
