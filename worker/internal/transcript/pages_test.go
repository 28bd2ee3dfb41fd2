package transcript

import (
	"testing"

	"simplecode/memory"
)

func TestANoticeWithCallsIsPaged(t *testing.T) {
	store, err := memory.Open(t.TempDir(), memory.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, m := range []*memory.Message{
		{Role: memory.Assistant, Notice: "by hand", Parts: []memory.Part{{Type: memory.ToolCall, ID: "c"}}},
		{Role: memory.Tool, Parts: []memory.Part{{Type: memory.ToolResult, ToolCallID: "c"}}},
	} {
		if _, err := store.Append(m); err != nil {
			t.Fatal(err)
		}
	}
	pages := Pages{Store: store}
	if page := pages.Before(pages.End(), 10); len(page.Items) != 1 {
		t.Errorf("got %+v", page)
	}
}
