export { NotesLibrary, type NotesLibraryOptions } from "./library.ts";
export { Notes } from "./notes-app.ts";
