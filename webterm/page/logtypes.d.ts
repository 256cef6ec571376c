// What the server says about a log: see log.go, and rows.go and tally.go in internal/reading.

interface LogExtent {
  first: number;
  last: number;
  bytes: number;
  dropped: number;
  lost: number;
  revision: number;
  problem?: string;
}

interface LogRow {
  number: number;
  start: number;
  end: number;
  parts: string[];
  before?: number;
  after?: number;
  stderr?: boolean;
  picture?: string;
}

type LogQuery = { find: string; case?: string; regex?: string };

interface Tally {
  from: number;
  to: number;
  count: number;
  first: number;
  last: number;
  editable?: boolean;
}

/** A matching line, and its place among the matches, from 1. */
interface Match {
  line: number;
  place: number;
}

interface Findings {
  lines: number;
  errors: number;
  warnings: number;
  groups: { severity: string; pattern: string; count: number; log_line: number; text: string }[];
}

interface Message {
  log?: LogExtent;
}
