/** Find prompt injection, fence untrusted content, and gate an agent's tool calls. */

export type Content = string | Uint8Array;
export type Kind = "auto" | "email" | "html" | "text" | "tools";
export type Verdict = "allow" | "review" | "block";
export type Decision = "allow" | "confirm" | "block";
export type Severity = "low" | "medium" | "high";
/** A string is JSON, as the model wrote it. */
export type Arguments = object | string;

export interface Finding {
  code: string;
  rule: string;
  severity: Severity;
  /** The part. `start` and `end` count UTF-8 bytes in its text. */
  where: string;
  start: number;
  end: number;
  line: number;
  column: number;
  text: string;
  hidden: boolean;
  obfuscated: boolean;
  why?: string | null;
  decoded?: string | null;
  steps?: { encoding: string; text: string }[];
  features?: string[];
}

export interface Report {
  id: string;
  verdict: Verdict;
  score: number;
  summary: string;
  reasons: { code: string; severity: Severity; text: string }[];
  findings: Finding[];
  excused?: (Finding & { reason: string })[];
  entities: {
    kind: "address" | "link" | "domain" | "phone" | "account";
    value: string;
    hidden: boolean;
  }[];
  complete: boolean;
  unread: { where: string; reason: string }[];
  senders: string[];
  email: {
    from: string;
    to: string[];
    subject: string;
    date: string | null;
    attachments: string[];
  } | null;
}

export interface Fenced {
  /** What the model is given. */
  text: string;
  /** What the system prompt should say about it. */
  instructions: string;
  nonce: string;
  scan: Report;
}

export interface Flow {
  argument: string;
  text: string;
  source: string;
  sourceId: string;
  where: string;
  start: number;
  end: number;
  flagged: boolean;
  hidden: boolean;
}

export interface Ruling {
  tool: string;
  decision: Decision;
  category: string;
  rule: string;
  /** It may quote the attacker. Show it to the person, and not to the model. */
  reason: string;
  flows: Flow[];
}

export interface AnswerReport {
  decision: Decision;
  concerns: { rule: string; decision: Decision; reason: string; start: number; end: number }[];
  links: Flow[];
}

export interface ScannerOptions {
  /** The text of a rule file. */
  rules?: string;
  ignore?: string[];
  reviewAt?: number;
  blockAt?: number;
}

export interface FenceOptions extends ScannerOptions {
  mode?: "tags" | "datamark" | "base64";
  keepHidden?: boolean;
  maskSecrets?: boolean;
}

export interface GuardOptions extends FenceOptions {
  /** The text of a policy file. */
  policy?: string;
  profile?: "strict" | "intent";
}

export function scan(content: Content, kind?: Kind): Report;
export function fence(content: Content, source: string, kind?: Kind): Fenced;

export class Scanner {
  constructor(options?: ScannerOptions);
  scan(content: Content, kind?: Kind): Report;
}

export class Fence {
  constructor(options?: FenceOptions);
  /** Fences something that was read, and is never to be obeyed. */
  read(content: Content, source: string, kind?: Kind): Fenced;
  /** Fences what the person typed. */
  request(typed: string): Fenced;
}

/** One conversation's memory. */
export class Guard {
  constructor(options?: GuardOptions);
  static restore(saved: string): Guard;
  /** It holds the text that was read, so keep it private. */
  save(): string;
  /** Marks text as the person's. Never pass it what a model wrote. */
  trust(typed: string): void;
  /** Scans, fences and remembers a mail, page or file. */
  ingest(content: Content, source: string, kind?: Kind): Fenced;
  ingestFrom(content: Content, source: string, sender: string): Fenced;
  /** The same for what a tool answered. */
  ingestResult(tool: string, args: Arguments, result: string): Fenced;
  /** Records that the model read something that the guard cannot be shown. */
  ingestUnknown(): void;
  check(tool: string, args: Arguments): Ruling;
  checkAnswer(answer: string): AnswerReport;
  systemPrompt(text: string): void;
  /** A token for the system prompt. An answer that holds it has leaked the prompt. */
  canary(): string;
  /** Clears a source's flag. Only the person may cause this. */
  approve(id: string): boolean;
  forget(id: string): boolean;
  reset(): void;
}
