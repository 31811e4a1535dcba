// The page's types. Messages are those of akin.proto, in proto3 JSON.

interface Track {
  id: string;
  uri: string;
  title: string;
  artist: string;
  album: string;
  genre: string;
  predictedGenre: string;
  year: number;
  durationSeconds: number;
  startSeconds: number;
  cutNumber: number;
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
}

/** A track of the library, or a dropped file, whose id starts with "file". */
interface Song extends Track {
  dropped?: { url: string; descriptions: Record<string, object>; classification: Classification };
}

interface MapData {
  /** The id, a label, the genre tag and the predicted genre. */
  points: [string, string, string, string][];
  /** x and y of each point in turn. */
  placesInMillionths: number[];
  trackCount: number;
}
