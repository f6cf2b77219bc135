// What the server says, as views.py and studio.py write it. Times are in seconds.

export interface Option {
  name: string;
  title: string;
  kind: string;
  group: string;
  help: string;
  metavar: string;
  commands: string[];
  /** Its value is a dropped file. */
  file: boolean;
  /** A cue remembers it, and "auto" resets it. */
  in_brief: boolean;
  choices: string[];
  model_choices: Record<string, string[] | undefined>;
  bounds: number[];
  default: number | boolean | string | null;
}

export interface Setup {
  options: Option[];
  groups: Record<string, string>;
  formats: string[];
  hitKinds: string[];
  levelLimits: [number, number];
  approaches: number;
  maxApproach: number;
  videoSuffixes: string[];
  timelineSuffixes: string[];
  maxUploadBytes: number;
  sampleRate: number;
  chunkSamples: number;
}

export interface Entry {
  number: number;
  title: string;
  character: string;
  facts: string;
  changes: string[];
  parent: number | null;
  picture: string[];
  starred: boolean;
}

export interface Project {
  id: string;
  name: string;
  folder: string;
  takes: Entry[];
  current: number | null;
  approaches: number[];
  exports: { folder: string; path: string; files: string[]; remarks: string[] }[];
}

/** How to play a take. */
export interface Media {
  /** Chunks of the same version are the same, whichever take they were fetched for. */
  version: string;
  /** Its loudness has yet to be measured. */
  estimated: boolean;
  /** So have the peaks that its faders add, so it sounds as its export will. */
  exact: boolean;
  problem: string;
  /** The id of its video; empty while there is none. */
  picture: string;
  preparing: boolean;
  hasSound: boolean;
  /** Its own sound was cancelled or could not be read, so that lane is silent. */
  soundFailed: boolean;
  trouble: "" | "missing" | "changed";
}

export interface Task {
  id: number;
  title: string;
  stage: string;
  fraction: number;
}

export interface Notice {
  id: number;
  title: string;
  text: string;
  failed: boolean;
}

export interface State {
  /** It is new each time that the studio starts. */
  run: string;
  version: number;
  folder: string;
  opening: string | null;
  projects: { id: string; name: string }[];
  tasks: Task[];
  notices: Notice[];
  project: Project | null;
  media?: Record<number, Media | undefined>;
}

export interface Hit {
  seconds: number;
  kind: string;
  name: string;
  problem?: string;
}

export interface Span {
  start: number;
  end: number;
}

export interface Scene extends Span {
  words: string;
}

export interface Part {
  name: string;
  title: string;
  sound: string;
  sounds: string[];
  onsets: number[];
  ends: number[];
  pitches: number[];
}

export interface Level {
  gain_db: number;
  mute: boolean;
  solo: boolean;
}

export interface Take {
  number: number;
  media: Media;
  seconds: number;
  frameRate: number;
  report: string;
  firstBar: number;
  barEdges: number[];
  chords: string[];
  cuts: number[];
  speech: [number, number][];
  hits: Hit[];
  /** The user's own. */
  scenes: Scene[];
  /** What plays, end to end. */
  played: Scene[];
  locks: (Span & { parts: string[] })[];
  parts: Part[];
  levels: Record<string, Level>;
  ownSound: boolean;
  model: string;
  given: Record<string, string | boolean | undefined>;
  chosen: Record<string, string | undefined>;
}

export type Value = string | number | boolean | string[] | { drop: string };

/** A request, as changes.py and work.py read it. */
export interface Asked {
  title: string;
  options?: Record<string, Value>;
  hit?: { was: Hit | null; now: Hit | null };
  scene?: { was: Scene | null; now: Scene | null };
  picture?: string;
  refit?: boolean;
  approaches?: boolean;
}
