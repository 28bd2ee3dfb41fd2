// Language providers are made for a person, who opens a file, waits and then asks. This does the same for the agent.
import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { unlisted } from "./places";

const maxAttempts = 8;
const attemptPauseMs = 500;
/** How long VS Code may take to notice that a file has changed. */
const noticeMs = 5000;
const sources = "**/*.{c,cc,cpp,cs,dart,go,java,js,jsx,kt,lua,mjs,php,py,rb,rs,scala,swift,ts,tsx,vue,zig}";
const maxListed = 2000;
const maxSamples = 3;

/** Documents whose server has answered. VS Code closes one that nobody shows, and its project may go with it. */
const warm = new WeakSet<vscode.TextDocument>();

/** A server that has only just started gives nothing, or a part, so it is asked until it gives as much twice. */
export async function whenSteady<T>(documents: vscode.TextDocument[], ask: () => Promise<T[]>): Promise<T[]> {
  if (documents.every((document) => warm.has(document))) return ask();
  let found: T[] = [];
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    if (attempt > 0) await sleep(attemptPauseMs);
    await Promise.allSettled(documents.map(projectLoaded));
    const earlier = found.length;
    found = await ask();
    if (earlier > 0 && found.length === earlier) {
      for (const document of documents) warm.add(document);
      break;
    }
  }
  return found;
}

/** While it loads, TypeScript answers most questions from the open files alone. For this one it waits. */
async function projectLoaded({ uri }: vscode.TextDocument): Promise<void> {
  await vscode.commands.executeCommand("vscode.executeTypeDefinitionProvider", uri, new vscode.Position(0, 0));
}

/** Opens a file of each of the folder's main languages, since a server starts only for an open one. */
export async function openSamples(folder: vscode.Uri): Promise<vscode.TextDocument[]> {
  const files = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, sources), unlisted, maxListed);
  const kinds = new Map<string, string[]>();
  for (const file of files.map(({ path }) => path).sort()) {
    const kind = kinds.get(path.extname(file)) ?? [];
    kinds.set(path.extname(file), kind);
    kind.push(file);
  }
  const commonest = [...kinds.values()].sort((a, b) => b.length - a.length).slice(0, maxSamples);
  // The middle one is likelier to belong to the project than the first, which is often a tool's settings.
  const opened = await Promise.allSettled(
    commonest.map((kind) => vscode.workspace.openTextDocument(kind[kind.length >> 1] ?? "")),
  );
  return opened.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** Waits until open documents hold what the agent has just written. Unsaved edits stay the user's. */
export async function catchUp(): Promise<void> {
  const saved = vscode.workspace.textDocuments.filter(({ uri, isDirty }) => uri.scheme === "file" && !isDirty);
  const deadline = Date.now() + noticeMs; // an open log may never stop growing
  for (const document of saved) {
    // A file that is gone has nothing to catch up with.
    while (Date.now() < deadline && (await isBehind(document).catch(() => false))) await sleep(50);
  }
}

async function isBehind(document: vscode.TextDocument): Promise<boolean> {
  if (Math.abs(Date.now() - (await fs.stat(document.fileName)).ctimeMs) > noticeMs) return false;
  const onDisk = new TextDecoder().decode(await fs.readFile(document.fileName));
  return onDisk.replaceAll("\r", "") !== document.getText().replaceAll("\r", "");
}
