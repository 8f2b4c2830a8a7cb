// The server's extensions to LSP, as docs/protocol.md describes them.
import { type Diagnostic, type MessageType, NotificationType, RequestType, type WorkspaceEdit } from "vscode-languageclient/node";

export const capabilities = { preview: true, events: true, status: true, model: true, quickFixes: true, undos: true };

export const repairCommand = "selfrepair.repair";

/** The argument of the repair and check commands. */
export interface Goal {
  uri: string;
  diagnostics?: Diagnostic[];
  scope?: "file";
  runId?: string;
  intent?: string;
}

export interface Preview {
  runId: string;
  message: string;
  outcome: string;
  doubts: string[];
  diff: string;
  files: { uri: string; path: string; before: string; after: string }[];
}

/** With `paths`, only those files are accepted. */
export interface PreviewAnswer {
  accepted: boolean;
  paths?: string[];
}

export type RunEvent = { runId: string } & (
  | { kind: "phase"; payload: { phase: string; attempt: number } }
  | { kind: "data"; payload: { text: string } }
  | { kind: "running"; payload: { check: string; seconds: number; diff?: string } }
  | { kind: "build"; payload: { success: boolean; attempt: number; message: string } }
);

export interface Report {
  type: MessageType;
  message: string;
  result: { runId: string; outcome: string; reason: string; applied: boolean };
  root: string;
  files: { uri: string }[];
  setting?: string;
  resumable?: boolean;
}

export interface Status {
  state: "idle" | "checking" | "repairing" | "paused" | "resting" | "untrusted";
  problems: number;
  prepared?: string;
  unchecked?: string;
}

export interface ModelRequest {
  stream: string;
  model: string;
  messages: { role: string; content: string }[];
}

export interface QuickFixRequest {
  uri: string;
  lines: number[];
  waitMs: number;
}

export interface QuickFix {
  line: number;
  message: string;
  source: string;
  action: { title: string; isPreferred: boolean; edit: WorkspaceEdit };
}

export const diagnostics = new NotificationType<{ uri: string; diagnostics: Diagnostic[] }>("selfrepair/diagnostics");
export const options = new NotificationType<{ options: Record<string, unknown> }>("selfrepair/options");
export const modelText = new NotificationType<{ stream: string; text: string }>("selfrepair/modelText");
export const undone = new NotificationType<{ uri: string }>("selfrepair/undone");
export const models = new RequestType<object, { models: string[] }, void>("selfrepair/models");
export const tryModel = new RequestType<object, { answer: string }, void>("selfrepair/tryModel");
export const event = new NotificationType<RunEvent>("selfrepair/event");
export const result = new NotificationType<Report>("selfrepair/result");
export const status = new NotificationType<Status>("selfrepair/status");
export const preview = new RequestType<Preview, PreviewAnswer, void>("selfrepair/preview");
export const model = new RequestType<ModelRequest, { text: string }, void>("selfrepair/model");
export const quickFixes = new RequestType<QuickFixRequest, { fixes: QuickFix[] }, void>("selfrepair/quickFixes");
