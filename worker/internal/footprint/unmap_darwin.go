package footprint

// unmapProgram has nothing to do: macOS does not count clean pages of a file as a process's own.
func unmapProgram() {}
