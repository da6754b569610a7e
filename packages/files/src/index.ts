export { expandHome } from "./home.ts";
export { jsonLinesIn, linesIn } from "./json-lines.ts";
export { MAX_BYTES, MAX_DEPTH, sizeText } from "./limits.ts";
export { parseJson, tooDeep } from "./parse-json.ts";
export { parseYaml } from "./parse-yaml.ts";
export { checkFile, readBytes, reading, readJson, readText, UnreadableFile } from "./read.ts";
export { shaped } from "./shape.ts";
