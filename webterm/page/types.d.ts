// What the server sends: see summary.go, dashboard.go and session.go.

interface Status {
  label: string;
  tone: 'busy' | 'asking' | 'calm' | 'good' | 'bad' | 'over';
  state: 'running' | 'input' | 'idle' | 'done' | 'timeout' | 'stopped' | 'limit' | 'exited' | 'lost';
  exit?: number;
  hidden?: boolean;
  restarts?: number;
  left?: number;
  gave_up?: boolean;
  unhealthy?: boolean;
  accepted?: boolean;
  condition?: 'restarting' | 'stopping' | 'unhealthy' | 'suspended';
}

interface Process {
  pid: number;
  parent: number;
  command: string;
  memory_bytes: number;
  suspended?: boolean;
}

interface Session {
  id: string;
  name: string;
  workspace: string;
  title: string;
  dir: string;
  environment: string;
  repl: boolean;
  live: boolean;
  takesInput: boolean;
  terminal: boolean;
  resettable: boolean;
  whyNoReset?: string;
  started: string;
  /** A session that was lost has none. */
  ended?: string;
  /** When it last started, printed or was given input. */
  active: string;
  status: Status;
  ports: { port: number; host: string }[];
  usage: { cpu_percent: number; memory_bytes: number; ports?: number[]; processes?: Process[] };
  latest: string;
  question: string;
  stack?: string;
}

type Readiness =
  | '' | 'ready' | 'starting' | 'suspended' | 'stopping' | 'stopped' | 'failed'
  | 'pending' | 'working' | 'done' | 'restarting' | 'tolerated' | 'skipped';

interface Service {
  name: string;
  id?: string;
  state: Readiness;
  detail: string;
}

interface Stack {
  key: string;
  file: string;
  workspace: string;
  state: Readiness;
  detail: string;
  services: Service[];
}

interface HistoryChanges {
  numbers: number[];
  changed: Command[];
  cut: boolean;
}

interface Command {
  number: number;
  text: string;
  more?: boolean;
  bytes?: number;
  follows?: 'reset' | 'restart';
  line: number;
  firstLine?: number;
  lastLine?: number;
  typed?: boolean;
  started: string;
  ended?: string;
  status: Status;
}

interface Typing {
  answers: boolean;
  echo: string;
  unsent: string;
  broken: string;
  refused: string;
}

interface Query {
  filter: string;
  sort: string;
  descending: boolean;
  more: Record<string, number>;
}

interface Overview {
  failed: string[];
  sections: { workspace: string; ids: string[]; more: number }[];
  headings: string[];
  more: number;
  asking: string[];
  live: number;
  kept: number;
  serial: number;
}

interface Outcome {
  id: string;
  do: string;
  command?: string;
  problem?: string;
}

/** Where the dashboard shows a session: in which workspace, and in which stack's group there. */
interface Place {
  section: string;
  group: string;
  id: string;
}

interface Message {
  changed?: Session[];
  overview?: Overview;
  outcome?: Outcome;
  stacks?: Stack[];
  session?: Session;
  historyChanges?: HistoryChanges;
  pictures?: string[];
  typing?: Typing;
  problem?: string;
  missing?: boolean;
}

type LinkState = 'connecting' | 'open' | 'silent' | 'away' | 'locked';
