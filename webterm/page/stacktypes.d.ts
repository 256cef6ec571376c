// What the server says about a stack's combined log: see stacklog.go, and combined.go in internal/reading.

interface NamedRow extends LogRow {
  id: string;
  name: string;
  skipped?: number;
}

interface Message {
  stack?: Stack;
  earlier?: NamedRow[];
  rows?: NamedRow[];
}
