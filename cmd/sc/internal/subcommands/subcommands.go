// Package subcommands lets sc tell a subcommand from a task without linking package cli, whose test keeps the list true.
package subcommands

import "strings"

// Names returns every first word that package cli may take for a subcommand.
func Names() []string {
	return strings.Fields(`init doctor attach ps stop jobs logs kill diff undo memory usage check trust acp socket supervisor
		help completion __complete __completeNoDesc`)
}
