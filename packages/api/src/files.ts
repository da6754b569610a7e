export { decodeText, encodingOf, validText } from "@are-sim/core";
export {
  expandHome,
  parseJson,
  parseYaml,
  readBytes,
  readJson,
  readText,
  shaped,
  sizeText,
  UnreadableFile,
} from "@are-sim/files";
