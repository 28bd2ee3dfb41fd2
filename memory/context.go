package memory

import "simplecode/memory/internal/window"

type (
	// Budget is the room that a model gives the conversation, in tokens.
	Budget = window.Budget
	// History is the conversation for one request.
	History = window.History
	// Contents says what the next request would hold.
	Contents = window.Contents
	// Tiers counts the context in tokens.
	Tiers = window.Tiers
)

// Context returns what the model is to be shown, and compacts it if it has grown too large.
// Between compactions it costs nothing but the new messages, and it never waits for a model.
func (s *Store) Context(b Budget) (History, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.repair(); err != nil {
		return History{}, err
	}
	defer s.preparePointers(b)
	return s.window.Context(b)
}

// Compact compacts the context now, however small it is.
func (s *Store) Compact(b Budget) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.repair(); err != nil {
		return err
	}
	defer s.preparePointers(b)
	return s.window.Compact(b)
}

// ShortenOldOutputs leaves only the start and end of all but the newest outputs in the context. That
// changes what a provider has cached, so it is for when that cache has expired.
func (s *Store) ShortenOldOutputs(b Budget) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.ShortenOldOutputs(b)
}

// Usage reports the context as it stands. It compacts nothing.
func (s *Store) Usage() Contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Usage()
}

// Accepted records that the provider took the last context.
func (s *Store) Accepted() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window.Accepted()
}

// Overflowed records that the provider found the last context too long, whatever the budget says.
// It reports whether there is a shorter one to try.
func (s *Store) Overflowed(b Budget) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Overflowed(b)
}

// Rejected records that the provider refused the last context, perhaps because of its content.
// It reports whether there is another to try, which withholds something else: six at most.
// Unless one is accepted, the context stays as it was.
func (s *Store) Rejected(b Budget) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Rejected(b)
}

// Failed is Rejected for a refusal that may also be about length, so it tries shorter contexts too.
// If Accepted follows one that only lacks the older messages, they are compacted, not withheld.
func (s *Store) Failed(b Budget) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Failed(b)
}

// Restore goes back to the context as it was before Rejected or Failed.
func (s *Store) Restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window.Restore()
}

// Shortest returns a minimal context, with which to check whether the provider answers at all.
// It returns nil if the real context is hardly longer. It changes nothing.
func (s *Store) Shortest(b Budget) []*Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Shortest(b)
}

// Busy reports whether summaries or the safety copy are being written.
func (s *Store) Busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window.Summarizing() || s.copy.running
}

// Release frees the RAM that an idle store holds. The store stays usable.
func (s *Store) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window.Release()
}
