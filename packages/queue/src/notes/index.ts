export { NotesLibrary } from "./library.ts";
export { embedderOf } from "./meaning.ts";
export { Notes } from "./notes-app.ts";
