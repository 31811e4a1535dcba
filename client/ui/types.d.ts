// The page's types. Messages are those of akin.proto, in proto3 JSON.

interface Track {
  id: string;
  uri: string;
  title: string;
  artist: string;
  artists: string[];
  album: string;
  albumArtist: string;
  genre: string;
  predictedGenre: string;
  acceptedGenre: string;
  year: number;
  durationSeconds: number;
  startSeconds: number;
  cutNumber: number;
  bpm?: number;
  key: string;
  mood: string;
}

interface GenreScore {
  name: string;
  probability: number;
}

interface Moment {
  startSeconds: number;
  endSeconds: number;
  genres: GenreScore[];
  unsure: boolean;
}

interface Classification {
  genres: GenreScore[];
  unsure: boolean;
  musicProbability: number;
  timeline: Moment[];
  descriptions: { kind: string; track: Track }[];
}

interface Info {
  trackCount: string;
  revision: string;
  modelAdvice: string;
  models: { role: string; id: string; genres: string[] }[];
}

interface SearchOptions {
  kind: string;
  filter: { include: Record<string, unknown>; exclude: Record<string, unknown>; [other: string]: unknown };
}

/** A track of the library, or a dropped file, whose id starts with "file". */
interface Song extends Track {
  /** Only of a dropped file. */
  heard?: Classification;
}

interface MapData {
  /** The id, a label, the genre tag and the predicted genre. */
  points: [string, string, string, string][];
  /** x and y of each point in turn. */
  placesInMillionths: number[];
  trackCount: number;
}

/** What can be marked: a song, or the album or artist that some criteria name. */
interface Subject {
  key: string;
  name: string;
  song?: Song;
  group?: string;
  criteria?: object;
}

interface Mark extends Subject {
  isLiked: boolean;
}

interface Built {
  /** The request that it answers, as JSON. */
  question: string;
  tracks: Track[];
  /** That was asked for, and the kind of what kept most tracks out. */
  count: number;
  obstacle: string;
}

interface Upload {
  id: string;
  name: string;
  sentShare: number;
  failure: string;
}

interface Route {
  view: string;
  songId: string;
  query: string;
  mapQuery: string;
  /** Of the search's results; 0 for the usual number. */
  shownCount: number;
}

interface KeptState {
  /** These two hold the values of their forms, by the controls' names. */
  filters: Record<string, string>;
  mix: Record<string, string>;
  marks: Mark[];
  /** The ids in an area of the map. If there are any, they take the place of the marks with +. */
  area: string[];
  randomSeed: number;
  built: Built | null;
  /** Whenever `turn` changes, the song at `index` begins at `startSeconds`. */
  queue: { songs: Song[]; index: number; startSeconds: number; turn?: number };
  dropped: Record<string, Song>;
}

interface State extends KeptState {
  route: Route;
  info: Info | null;
  /** Why nothing can be asked; empty while all is well. */
  outage: string;
  /** Counts the ends of outages. */
  recoveries: number;
  /** Of the marked songs. */
  goneIds: string[];
  upload: Upload | null;
  isPlaying: boolean;
  alert: string;
}
