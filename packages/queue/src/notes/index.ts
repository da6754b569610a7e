export { NotesLibrary, type NotesLibraryOptions } from "./library.ts";
export { embedderOf } from "./meaning.ts";
export { Notes } from "./notes-app.ts";
