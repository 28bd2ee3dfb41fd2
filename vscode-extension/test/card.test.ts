import "./page";
import assert from "node:assert/strict";
import { test } from "node:test";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { ApprovalCard } from "../src/webview/input/ApprovalCard";

test("a card that has only just appeared takes no answer", () => {
  const card = { id: "c", command: "ls", reasons: null, deadline: "2026-01-05T09:30:00Z" };
  assert.match(render(h(ApprovalCard, { card })), /<fieldset disabled>.*Allow once/);
});
